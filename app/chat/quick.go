package chat

import (
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// ExpiresAt returns when a session will have been idle for too long, or the zero
// time if it is not the kind that expires. Background jobs change neither of the
// two dates that count.
func (s *Store) ExpiresAt(session *Session) types.DateTime {
	expires := s.opts.QuickChatTTL > 0 && session.Quick() &&
		session.Origin() == "user" && session.Workflow() == "" &&
		!session.Archived() && !session.Pinned()
	if !expires {
		return types.DateTime{}
	}
	idleSince := session.LastActivity()
	if edited := session.EditedAt(); edited.After(idleSince) {
		idleSince = edited
	}
	return idleSince.Add(s.opts.QuickChatTTL)
}

// ShowExpiry adds expiresAt to what clients see of a session. It is not stored,
// because it changes with the setting.
func (s *Store) ShowExpiry(session *Session) {
	session.WithCustomData(true).Set("expiresAt", s.ExpiresAt(session))
}

// IdleQuickChats lists the quick chats whose last activity is too long before now,
// longest idle first. ExpiresAt says which of them do expire.
func (s *Store) IdleQuickChats(now time.Time) ([]*Session, error) {
	if s.opts.QuickChatTTL == 0 {
		return nil, nil
	}
	since := records.Date(now.Add(-s.opts.QuickChatTTL))
	idle := dbx.NewExp("quick = TRUE AND lastActivity <= {:since}", dbx.Params{"since": since})
	return records.All[Session](s.app, idle, "(max(lastActivity, editedAt))")
}
