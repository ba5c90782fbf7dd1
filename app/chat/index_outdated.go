package chat

import (
	"context"
	"database/sql"
	"errors"

	"github.com/chatkeep/chatkeep/app/problem"
)

// ReindexOutdated indexes again, one at a time, the chats that a migration has listed
// because their text now gives other search terms.
func (s *Store) ReindexOutdated(ctx context.Context) error {
	err := s.For("outdated search entries").repeat(ctx, func(tx *Store) (bool, error) {
		var session string
		err := tx.app.DB().NewQuery(`
			DELETE FROM search_outdated WHERE rowid = (SELECT min(rowid) FROM search_outdated)
			RETURNING session`).Row(&session)
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		return true, tx.reindexChat(session)
	})
	return problem.Wrap(err, "index chats again")
}
