package chat

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// Workspaces lists a user's workspaces, oldest first.
func (s *Store) Workspaces(owner string) ([]*core.Record, error) {
	return all(s.app.RecordQuery(Workspaces).AndWhere(dbx.HashExp{"owner": owner}).OrderBy("rowid"))
}

// AddFirstWorkspace gives a new user the workspace that everyone must have.
func (s *Store) AddFirstWorkspace(owner string) error {
	workspace, err := s.NewRecord(Workspaces)
	if err != nil {
		return err
	}
	workspace.Load(Fields{"name": "Personal", "owner": owner})
	return s.app.Save(workspace)
}

// VacateWorkspace moves a workspace's chats to its owner's first other one, and
// refuses if there is none. A workspace may go with its owner, though.
func (s *Store) VacateWorkspace(workspace *core.Record) error {
	if _, err := s.find(Users, workspace.GetString("owner")); err != nil {
		return ignoreNotFound(err)
	}
	if _, err := s.heir(workspace); err != nil {
		return err
	}
	// The heir is chosen again in each transaction, since it may be deleted meanwhile.
	return s.drainSessions(Fields{"workspace": workspace.Id}, func(tx *Store, session *core.Record) error {
		heir, err := tx.heir(workspace)
		if err != nil {
			return err
		}
		return tx.move(session, "workspace", heir)
	})
}

func (s *Store) heir(workspace *core.Record) (string, error) {
	other, err := s.firstWorkspace(workspace.GetString("owner"), workspace.Id)
	if err == nil && other == "" {
		return "", Invalid("id", "the last workspace cannot be deleted")
	}
	return other, err
}

// firstWorkspace returns the id of a user's oldest workspace but one, or "". Like
// OwnsWorkspace, it runs in transactions and so reads no instructions, which may be long.
func (s *Store) firstWorkspace(owner, except string) (id string, err error) {
	err = s.app.DB().NewQuery(`
		SELECT coalesce((SELECT id FROM workspaces WHERE owner = {:owner} AND id != {:except} ORDER BY rowid LIMIT 1), '')`).
		Bind(dbx.Params{"owner": owner, "except": except}).Row(&id)
	return id, err
}

// OwnsWorkspace reports whether the user has a workspace with this id.
func (s *Store) OwnsWorkspace(owner, id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	return s.exists(`SELECT 1 FROM workspaces WHERE id = {:id} AND owner = {:owner}`, dbx.Params{"id": id, "owner": owner})
}

// WorkspaceInstructions returns the instructions of a session's workspace, if it has one.
func (s *Store) WorkspaceInstructions(session *core.Record) (instructions string, err error) {
	err = s.app.DB().NewQuery(`SELECT coalesce((SELECT instructions FROM workspaces WHERE id = {:id}), '')`).
		Bind(dbx.Params{"id": session.GetString("workspace")}).Row(&instructions)
	return instructions, err
}
