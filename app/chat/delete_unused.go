package chat

import (
	"errors"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// ErrUsedSince refuses a delete that was asked for before the chat's latest use.
var ErrUsedSince = errors.New("the chat has been used since, so it was kept")

// CheckUnused returns ErrUsedSince if someone has sent in, regenerated in or edited a chat
// after the given time. What the server does by itself, such as ending a reply, does not count.
func (s *Store) CheckUnused(sessionID string, after types.DateTime) error {
	// A prompt's own task is created a moment after it, and goes by the prompt's date.
	used, err := records.Exists(s.app, `
		SELECT 1 FROM sessions WHERE id = ?1 AND editedAt > ?2
		UNION ALL
		SELECT 1 FROM tasks WHERE session = ?1 AND created > ?2 AND NOT EXISTS (
			SELECT 1 FROM messages WHERE id = tasks.prompt AND task = tasks.id AND created <= ?2)`, sessionID, after)
	if err == nil && used {
		return ErrUsedSince
	}
	return problem.Wrap(err, "look for later use of the chat")
}
