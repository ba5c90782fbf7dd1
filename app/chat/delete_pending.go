package chat

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Deleting a user, an agent or a workspace takes many transactions, so that other
// writers get their turns. This table lists the deletes that have begun.
const pendingDeletes = "pending_deletes"

// AddPendingDelete notes that the record's delete has begun, for FinishDeletes.
func (s *Store) AddPendingDelete(record *core.Record) error {
	_, err := s.app.DB().NewQuery(`INSERT OR IGNORE INTO pending_deletes VALUES ({:collection}, {:id})`).
		Bind(dbx.Params{"collection": record.Collection().Name, "id": record.Id}).Execute()
	return problem.Wrap(err, "note that a delete has begun")
}

// RemovePendingDelete notes that a delete has ended, or was refused.
func (s *Store) RemovePendingDelete(collection, id string) error {
	_, err := s.app.DB().Delete(pendingDeletes, dbx.HashExp{"collection": collection, "id": id}).Execute()
	return problem.Wrap(err, "note that a delete has ended")
}

// IsPendingDelete reports whether a delete has begun and not ended.
func (s *Store) IsPendingDelete(collection, id string) (bool, error) {
	return records.Exists(s.app, `SELECT 1 FROM pending_deletes WHERE collection = ? AND id = ?`, collection, id)
}

// FinishDeletes completes the deletes that have begun. It may run beside them.
func (s *Store) FinishDeletes(ctx context.Context) error {
	var pending []struct{ Collection, ID string }
	if err := s.app.DB().Select("collection", "id").From(pendingDeletes).All(&pending); err != nil {
		return fmt.Errorf("list unfinished deletes: %w", err)
	}
	var failures []error
	for _, p := range pending {
		if err := s.finishDelete(ctx, p.Collection, p.ID); err != nil {
			failures = append(failures, fmt.Errorf("finish deleting %s from %s: %w", p.ID, p.Collection, err))
		}
	}
	return errors.Join(failures...)
}

func (s *Store) finishDelete(ctx context.Context, collection, id string) error {
	if collection == access.Users {
		return s.FinishUserDelete(ctx, id)
	}
	record, err := s.app.FindRecordById(collection, id)
	if errors.Is(err, sql.ErrNoRows) {
		return s.RemovePendingDelete(collection, id)
	}
	if err != nil {
		return err
	}
	return s.app.DeleteWithContext(ctx, record)
}
