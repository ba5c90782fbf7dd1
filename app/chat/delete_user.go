package chat

import (
	"context"
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// A user's own row goes first, since every login, stream, feed and share link
// depends on it. What they owned follows in batches.

// BeginUserDelete removes the user's row, without PocketBase's cascade, and the chats
// in which a reply is being written for them. It must run in a transaction.
func (s *Store) BeginUserDelete(user *access.User) error {
	if _, err := s.app.DB().Delete(access.Users, dbx.HashExp{"id": user.Id}).Execute(); err != nil {
		return err
	}
	if err := s.AddPendingDelete(user.Record); err != nil {
		return err
	}
	// The purge takes each chat once it is deleted, but chooses its method by how much is to come.
	_, err := s.app.DB().NewQuery(`INSERT OR IGNORE INTO purges SELECT id FROM sessions WHERE owner = {:user}`).
		Bind(dbx.Params{"user": user.Id}).Execute()
	if err != nil {
		return fmt.Errorf("list the user's chats for the purge: %w", err)
	}
	replying := dbx.NewExp(`id IN (SELECT session FROM tasks WHERE owner = {:user} AND `+unfinished+`)`,
		dbx.Params{"user": user.Id})
	_, err = s.deleteBatch(Sessions, dbx.And(replying, dbx.HashExp{"owner": user.Id}))
	return err
}

// FinishUserDelete deletes what a user has left behind, if their delete is pending.
func (s *Store) FinishUserDelete(ctx context.Context, id string) error {
	return s.For(bulkWriter).repeat(ctx, func(tx *Store) (bool, error) {
		done, err := tx.continueUserDelete(id)
		return !done, err
	})
}

// continueUserDelete deletes one batch, and reports whether that was all.
func (s *Store) continueUserDelete(id string) (done bool, err error) {
	// Someone else may have finished meanwhile, and the id may be a new user's by now.
	pending, err := s.IsPendingDelete(access.Users, id)
	if err != nil || !pending {
		return true, err
	}
	for _, many := range []struct{ collection, field string }{
		{Sessions, "owner"}, {Folders, "owner"}, {Workspaces, "owner"}, {FeedbackCollection, "author"},
	} {
		more, err := s.deleteBatch(many.collection, dbx.HashExp{many.field: id})
		if err != nil || more {
			return false, err
		}
	}

	// Deleting the missing row once more has PocketBase's cascade take all the rest.
	user, err := records.New[access.User](s.app)
	if err != nil {
		return false, err
	}
	user.Id = id
	user.MarkAsNotNew()
	cascade := context.WithValue(context.Background(), cascadeKey{}, true)
	if err := s.app.DeleteWithContext(cascade, user); err != nil {
		return false, err
	}
	return true, s.RemovePendingDelete(access.Users, id)
}

type cascadeKey struct{}

// IsUserCascade reports whether ctx is that of the last step of FinishUserDelete.
func IsUserCascade(ctx context.Context) bool { return ctx.Value(cascadeKey{}) != nil }
