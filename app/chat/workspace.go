package chat

import (
	"errors"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// AddFirstWorkspace gives a new user the workspace that everyone must have.
func (s *Store) AddFirstWorkspace(owner string) error {
	_, err := s.addWorkspace(owner, "Personal", "")
	return err
}

func (s *Store) addWorkspace(owner, name, instructions string) (id string, err error) {
	workspace, err := records.New[Workspace](s.app)
	if err != nil {
		return "", err
	}
	workspace.SetOwner(owner)
	workspace.SetName(name)
	workspace.SetInstructions(instructions)
	err = s.app.Save(workspace)
	return workspace.Id, problem.Wrap(err, "save the workspace")
}

// ImportWorkspace returns the id of the user's workspace of that name, which it creates if need be.
// Every account begins with a blank one, which gets the instructions. One that is in use keeps its own.
func (s *Store) ImportWorkspace(owner, name, instructions string) (id string, err error) {
	workspace, err := records.First[Workspace](s.app, dbx.HashExp{"owner": owner, "name": name}, "rowid")
	if errors.Is(err, problem.ErrNotFound) {
		return s.addWorkspace(owner, name, instructions)
	}
	if err != nil {
		return "", err
	}
	if workspace.Updated().Equal(workspace.Created()) && workspace.Instructions() == "" {
		workspace.SetInstructions(instructions)
		err = s.app.Save(workspace)
	}
	return workspace.Id, problem.Wrap(err, "save the workspace")
}

// InstructFirstWorkspace sets the instructions of a user's oldest workspace.
func (s *Store) InstructFirstWorkspace(owner, instructions string) error {
	workspace, err := records.First[Workspace](s.app, dbx.HashExp{"owner": owner}, "rowid")
	if err != nil || workspace.Instructions() == instructions {
		return err
	}
	workspace.SetInstructions(instructions)
	return problem.Wrap(s.app.Save(workspace), "save the workspace")
}

// EmptyWorkspace moves a workspace's folders and chats to its owner's first other one,
// and refuses if there is none. A workspace may go with its owner, though.
func (s *Store) EmptyWorkspace(workspace *Workspace) error {
	if _, err := records.ByID[access.User](s.app, workspace.Owner()); err != nil {
		return problem.IgnoreNotFound(err)
	}
	err := s.Transact(func(tx *Store) error {
		other, err := tx.fallbackWorkspace(workspace)
		if err != nil {
			return err
		}
		return tx.moveFolders(workspace.Id, other)
	})
	if err != nil {
		return err
	}
	// The other one is chosen again for each chat, since it may be deleted meanwhile.
	return s.changeSessions(dbx.HashExp{"workspace": workspace.Id}, func(tx *Store, session *Session) error {
		other, err := tx.fallbackWorkspace(workspace)
		session.SetWorkspace(other)
		return err
	})
}

func (s *Store) fallbackWorkspace(workspace *Workspace) (string, error) {
	other, err := s.firstWorkspace(workspace.Owner(), workspace.Id)
	if err == nil && other == "" {
		return "", problem.Invalid("id", "the last workspace cannot be deleted")
	}
	return other, err
}

// firstWorkspace returns the id of a user's oldest workspace but one, or "". Like
// OwnsWorkspace, it runs in transactions and so reads no instructions, which may be long.
func (s *Store) firstWorkspace(owner, except string) (id string, err error) {
	err = records.SQL(s.app).QueryRow(`
		SELECT coalesce((SELECT id FROM workspaces WHERE owner = ? AND id != ? ORDER BY rowid LIMIT 1), '')`,
		owner, except).Scan(&id)
	return id, problem.Wrap(err, "find the first workspace")
}

// OwnsWorkspace reports whether the user has a workspace with this id.
func (s *Store) OwnsWorkspace(owner, id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	owned, err := records.Exists(s.app, `SELECT 1 FROM workspaces WHERE id = ? AND owner = ?`, id, owner)
	return owned, problem.Wrap(err, "find the workspace")
}

// WorkspaceInstructions returns the instructions of a workspace, if there is one with this id.
func (s *Store) WorkspaceInstructions(id string) (instructions string, err error) {
	const query = `SELECT coalesce((SELECT instructions FROM workspaces WHERE id = ?), '')`
	err = records.SQL(s.app).QueryRow(query, id).Scan(&instructions)
	return instructions, problem.Wrap(err, "read the workspace's instructions")
}
