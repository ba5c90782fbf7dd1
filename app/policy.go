package app

import (
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
)

// applyChatPolicy stores who reads chats and how long they are kept, and audits a change since the last start.
func (a *App) applyChatPolicy() error {
	return a.RunInTransaction(func(tx core.App) error {
		changes := audit.Details{}
		changed, err := access.SetAdminsReadChats(tx, a.Config.AdminsReadChats)
		if err != nil {
			return err
		}
		if changed {
			changes["CHATKEEP_ADMINS_READ_CHATS"] = strconv.FormatBool(a.Config.AdminsReadChats)
		}
		changed, err = a.Chats.In(tx).StartRetention(time.Now())
		if err != nil {
			return err
		}
		if changed {
			changes["CHATKEEP_RETENTION"] = a.Config.Retention.String()
		}
		if len(changes) == 0 {
			return nil
		}
		return audit.Record(tx, nil, audit.Event{Action: "settings.update", Details: changes})
	})
}
