package chat

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// Records are deleted with PocketBase's own Delete, by users, the sweeper, the
// admin UI and cascades alike. Its hooks call the methods in this file, inside
// the deleting transaction.

const (
	// sessionBatch is how many sessions a bulk change takes in one transaction.
	sessionBatch = 100
	// bulkWriter is the one line in which all bulk changes wait for the writer.
	bulkWriter = "bulk changes"
)

// Bury is the one way out for a chat. It stops the chat's tasks and leaves the
// rest to Purge: with the session gone, nobody can read it any more.
func (s *Store) Bury(sessionID string) error {
	_, err := s.app.DB().NewQuery(`INSERT OR IGNORE INTO purges (session) VALUES ({:id})`).
		Bind(dbx.Params{"id": sessionID}).Execute()
	if err != nil {
		return err
	}
	s.app.TxInfo().OnComplete(func(error) error {
		s.wakePurge()
		return nil
	})
	return s.deleteAll(Tasks, dbx.HashExp{"session": sessionID}, dbx.NewExp(unfinished))
}

// CutOut has remove delete a message or task on its own, and mends the tree around
// it. It reads the record again first: since the caller did, an earlier deletion
// may have moved or removed it, and a task may have ended.
func (s *Store) CutOut(record *core.Record, remove func() error) error {
	node, err := s.find(record.Collection().Name, record.Id)
	if err != nil {
		return ignoreNotFound(err)
	}
	if err := remove(); err != nil {
		return err
	}
	return s.closeGap(node)
}

// closeGap makes what followed a deleted node follow its parent.
func (s *Store) closeGap(node *core.Record) error {
	isTask := node.Collection().Name == Tasks
	if isTask && !IsUnfinished(node) {
		return nil // its message has taken its place
	}
	session, parent := node.GetString("session"), node.GetString("parent")
	if isTask {
		parent = node.GetString("prompt")
	}
	return ignoreNotFound(s.Transact(func(tx *Store) error {
		if _, err := tx.find(Sessions, session); err != nil {
			return err
		}
		if err := tx.deleteDependents(session, node.Id); err != nil {
			return err
		}
		return tx.Edit(session, func(e *Edit) error {
			for table, column := range map[string]string{Messages: "parent", Tasks: "prompt"} {
				_, err := e.app.DB().Update(table, dbx.Params{column: parent}, dbx.HashExp{"session": session, column: node.Id}).Execute()
				if err != nil {
					return err
				}
			}
			if e.Session.GetString("head") == node.Id {
				head, err := e.newestLeaf(session, parent)
				if err != nil {
					return err
				}
				e.Session.Set("head", head)
			}
			if err := e.unindex(node.Id); err != nil {
				return err
			}
			e.count(node.GetString("role"), -1)
			return e.refreshPreview()
		})
	}))
}

// deleteDependents deletes what makes no sense without a node: its task, its
// ratings and tool messages, and unfinished replies that answer or continue it.
func (s *Store) deleteDependents(session, id string) error {
	inChat := dbx.HashExp{"session": session}
	tasks := dbx.NewExp("id = {:id} OR ("+unfinished+" AND {:id} IN (prompt, continues))", dbx.Params{"id": id})
	if err := s.deleteAll(Tasks, inChat, tasks); err != nil {
		return err
	}
	if err := s.deleteAll(Messages, inChat, dbx.HashExp{"parent": id, "task": id}); err != nil {
		return err
	}
	return s.deleteAll(Feedback, dbx.HashExp{"message": id})
}

// DeleteSessions deletes all sessions that match, without holding up other writers.
func (s *Store) DeleteSessions(match Fields) error {
	return s.drainSessions(match, func(tx *Store, session *core.Record) error { return tx.app.Delete(session) })
}

// move points a field of a session that was read in this transaction at another record.
func (s *Store) move(session *core.Record, field, to string) error {
	session.Set(field, to)
	return s.app.SaveNoValidate(session.IgnoreUnchangedFields(true))
}

// drainSessions calls fn, which must make a session stop matching, until none
// does. PocketBase's cascade would do the same in a single long transaction.
func (s *Store) drainSessions(match Fields, fn func(tx *Store, session *core.Record) error) error {
	for more := true; more; {
		err := s.For(bulkWriter).Transact(func(tx *Store) error {
			sessions, err := all(tx.app.RecordQuery(Sessions).AndWhere(dbx.HashExp(match)).Limit(sessionBatch))
			more = len(sessions) == sessionBatch
			for i := 0; i < len(sessions) && err == nil; i++ {
				err = fn(tx, sessions[i])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) deleteAll(collection string, where ...dbx.Expression) error {
	records, err := s.app.FindAllRecords(collection, where...)
	for i := 0; i < len(records) && err == nil; i++ {
		err = s.app.Delete(records[i])
	}
	return err
}
