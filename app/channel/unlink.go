package channel

import (
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
)

// UnlinkAll ends a user's links to all services, and voids their unused code. They keep their chats.
func UnlinkAll(store *chat.Store, user string) error {
	params := dbx.Params{"user": user}
	if _, err := execute(store, `UPDATE bot_people SET user = '' WHERE user = {:user}`, params); err != nil {
		return fmt.Errorf("unlink the user's messengers: %w", err)
	}
	if _, err := execute(store, `DELETE FROM bot_codes WHERE user = {:user}`, params); err != nil {
		return fmt.Errorf("void the user's link code: %w", err)
	}
	return nil
}
