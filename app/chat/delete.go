package chat

import (
	"context"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Records are deleted with PocketBase's own Delete, by users, the sweeper, the admin UI and
// cascades alike. Its hooks call MarkDeleted and RemoveNode, inside the deleting transaction.

const (
	// batchSize is how many records a bulk change takes in one transaction.
	batchSize = 100
	// bulkWriter is the one queue in which all bulk changes wait for the writer.
	bulkWriter = "bulk changes"
)

// DeleteSession deletes a chat on the server's own authority.
func (s *Store) DeleteSession(session *Session) error {
	return problem.Wrap(s.app.Delete(session), "delete chat %s", session.Id)
}

// DeleteMessage deletes one message on the server's own authority.
func (s *Store) DeleteMessage(message *Message) error {
	return problem.Wrap(s.app.Delete(message), "delete message %s", message.Id)
}

// MarkDeleted is the one way out for a chat. It stops the chat's tasks and leaves the
// rest to Purge: with the session gone, nobody can read it any more.
func (s *Store) MarkDeleted(sessionID string) error {
	_, err := s.app.DB().NewQuery(`INSERT OR IGNORE INTO purges (session) VALUES ({:id})`).
		Bind(dbx.Params{"id": sessionID}).Execute()
	if err != nil {
		return fmt.Errorf("list chat %s for the purge: %w", sessionID, err)
	}
	s.app.TxInfo().OnComplete(func(error) error {
		s.wakePurge()
		return nil
	})
	return s.deleteAll(Tasks, dbx.And(dbx.HashExp{"session": sessionID}, dbx.NewExp(unfinished)))
}

// RemoveNode has remove delete a message or task on its own, and mends the tree around
// it. It reads the record again first: since the caller did, an earlier deletion
// may have moved or removed it, and a task may have ended.
func (s *Store) RemoveNode(record *core.Record, remove func() error) error {
	if record.Collection().Name == Tasks {
		return s.removeTask(record.Id, remove)
	}
	message, err := records.ByID[Message](s.app, record.Id)
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	if err := remove(); err != nil {
		return err
	}
	return s.closeGap(message.Session(), Node{ID: message.Id, Parent: message.Parent(), Role: message.Role()})
}

func (s *Store) removeTask(id string, remove func() error) error {
	task, err := records.ByID[Task](s.app, id)
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	if err := remove(); err != nil {
		return err
	}
	if !task.IsUnfinished() {
		return nil // its message has taken its place
	}
	return s.closeGap(task.Session(), Node{ID: task.Id, Parent: task.Prompt()})
}

// closeGap makes what followed a deleted node follow its parent. It does nothing in a deleted chat.
func (s *Store) closeGap(session string, node Node) error {
	return problem.IgnoreNotFound(s.Transact(func(tx *Store) error {
		if _, err := tx.Access(context.Background(), session); err != nil {
			return err
		}
		if err := tx.deleteDependents(session, node.ID); err != nil {
			return err
		}
		if err := tx.deleteRuns("task", []string{node.ID}); err != nil {
			return err
		}
		return tx.Edit(session, func(e *Edit) error { return e.forget(node) })
	}))
}

// forget takes a deleted node out of the tree, the search index and the counts.
func (e *Edit) forget(node Node) error {
	for table, column := range map[string]string{Messages: "parent", Tasks: "prompt"} {
		children := dbx.HashExp{"session": e.Session.Id, column: node.ID}
		if _, err := e.app.DB().Update(table, dbx.Params{column: node.Parent}, children).Execute(); err != nil {
			return fmt.Errorf("move the %s under %s: %w", table, node.ID, err)
		}
	}
	if e.Session.Head() == node.ID {
		head, err := e.newestLeaf(e.Session.Id, node.Parent)
		if err != nil {
			return err
		}
		e.Session.SetHead(head)
	}
	if err := e.unindex(node.ID); err != nil {
		return err
	}
	e.hasLostPrompt = e.hasLostPrompt || node.Role == RoleUser
	if err := e.refreshWaiting(); err != nil {
		return err
	}
	e.count(node.Role, -1)
	return e.refreshPreview()
}

// deleteDependents deletes what makes no sense without a node: its task, its
// ratings and tool messages, and unfinished replies that answer or continue it.
func (s *Store) deleteDependents(session, id string) error {
	tasks := dbx.NewExp("id = {:id} OR ("+unfinished+" AND {:id} IN (prompt, continues))", dbx.Params{"id": id})
	if err := s.deleteAll(Tasks, dbx.And(dbx.HashExp{"session": session}, tasks)); err != nil {
		return err
	}
	if err := s.deleteAll(Messages, dbx.HashExp{"session": session, "parent": id, "task": id}); err != nil {
		return err
	}
	return s.deleteAll(FeedbackCollection, dbx.HashExp{"message": id})
}

// changeSessions calls change, which must make a session stop matching, until none does.
// PocketBase's cascade would do the same in a single long transaction.
func (s *Store) changeSessions(match dbx.Expression, change func(tx *Store, session *Session) error) error {
	return s.For(bulkWriter).repeat(context.Background(), func(tx *Store) (bool, error) {
		sessions, err := records.Some[Session](tx.app, match, batchSize)
		if err != nil {
			return false, err
		}
		for _, session := range sessions {
			if err := change(tx, session); err != nil {
				return false, err
			}
			if err := tx.app.SaveNoValidate(session.IgnoreUnchangedFields(true)); err != nil {
				return false, fmt.Errorf("save chat %s: %w", session.Id, err)
			}
		}
		return len(sessions) == batchSize, nil
	})
}

func (s *Store) deleteAll(collection string, match dbx.Expression) (err error) {
	for more := true; more && err == nil; {
		more, err = s.deleteBatch(collection, match)
	}
	return err
}

// deleteBatch deletes some of the records that match, and reports whether there may be more.
func (s *Store) deleteBatch(collection string, match dbx.Expression) (more bool, err error) {
	var batch []*core.Record
	if err := s.app.RecordQuery(collection).AndWhere(match).Limit(batchSize).All(&batch); err != nil {
		return false, fmt.Errorf("list the %s to delete: %w", collection, err)
	}
	for _, record := range batch {
		if err := s.app.Delete(record); err != nil {
			return false, fmt.Errorf("delete %s from %s: %w", record.Id, collection, err)
		}
	}
	return len(batch) == batchSize, nil
}
