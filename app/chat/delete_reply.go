package chat

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// DeleteReply deletes a reply, finished or not, with the supplied messages that lead
// only to it, on the server's own authority. A chat that holds nothing else goes too.
func (s *Store) DeleteReply(id string) error {
	return s.For(bulkWriter).Transact(func(tx *Store) error {
		task, err := records.ByID[Task](tx.app, id)
		if err != nil {
			return err
		}
		session, err := records.ByID[Session](tx.app, task.Session())
		if err != nil {
			return err
		}
		tree, err := tx.wholeTree(session.Id)
		if err != nil {
			return err
		}
		input, err := tx.inputOnlyOf(task, tree)
		if err != nil {
			return err
		}
		delete(tree, task.Id)
		if len(input) == len(tree) {
			return tx.DeleteSession(session)
		}

		if err := tx.deleteAll(Messages, dbx.HashExp{"id": id}); err != nil {
			return err
		}
		if err := tx.deleteAll(Tasks, dbx.HashExp{"id": id}); err != nil {
			return err
		}
		for _, message := range input {
			if err := tx.deleteAll(Messages, dbx.HashExp{"id": message}); err != nil {
				return err
			}
		}
		return nil
	})
}

// inputOnlyOf lists the supplied messages above a reply that nothing else follows, nearest first.
func (s *Store) inputOnlyOf(task *Task, tree parentMap) (ids []string, err error) {
	children := map[string]int{}
	for id, parent := range tree {
		if id != task.Id {
			children[parent]++
		}
	}
	if children[task.Id] > 0 {
		return nil, nil
	}
	for node, err := range s.Branch(task.Session(), task.Prompt()) {
		if err != nil {
			return nil, problem.Wrap(err, "read the reply's input")
		}
		if !node.IsSupplied() || children[node.Id] > 0 {
			break
		}
		ids = append(ids, node.Id)
		children[node.Parent()]--
	}
	return ids, nil
}
