package chat

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A chat is in at most one folder, which is of the chat's own workspace.

// MaxFolders is how many folders a user may have. The first screen names all those of a workspace.
const MaxFolders = 1000

var (
	// ErrFolderLimit refuses a folder past MaxFolders.
	ErrFolderLimit = problem.Invalid("name", "you have reached the limit of %d folders; delete one first", MaxFolders)

	errNoSuchWorkspace = problem.Invalid("workspace", "there is no such workspace")
	errNoSuchFolder    = problem.Invalid("folder", "there is no such folder")
	errFolderElsewhere = problem.Invalid("folder", "this folder is in another workspace")
)

// AddFolder saves a new folder in one of the actor's workspaces, which is their first unless it
// names another. If it has the id of a folder of their own, that one is returned.
func (s *Store) AddFolder(actor access.Actor, folder *Folder) (*Folder, error) {
	err := s.For(actor.ID).Transact(func(tx *Store) error {
		earlier, err := records.ByID[Folder](tx.app, folder.Id)
		if err == nil && earlier.Owner() == actor.ID {
			folder = earlier
			return nil
		}
		if errors.Is(err, problem.ErrNotFound) {
			return tx.addFolder(actor, folder)
		}
		return cmp.Or(err, errIDTaken)
	})
	return folder, err
}

func (s *Store) addFolder(actor access.Actor, folder *Folder) error {
	if folder.Workspace() == "" {
		first, err := s.firstWorkspace(actor.ID, "")
		if err != nil {
			return err
		}
		folder.SetWorkspace(first)
	}
	var owner string
	var count int
	err := s.app.DB().NewQuery(`
		SELECT owner, (SELECT count(*) FROM folders WHERE folders.owner = workspaces.owner)
		FROM workspaces WHERE id = {:id}`).Bind(dbx.Params{"id": folder.Workspace()}).Row(&owner, &count)
	switch {
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("count the user's folders: %w", err)
	case err != nil, owner != actor.ID && actor != access.Server:
		return errNoSuchWorkspace
	case count >= MaxFolders:
		return ErrFolderLimit
	}
	folder.SetOwner(owner)
	return problem.Wrap(s.app.Save(folder), "save the folder")
}

// UpdateFolder renames a folder. It checks no access.
func (s *Store) UpdateFolder(actor access.Actor, id string, submitted records.Fields) (folder *Folder, err error) {
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		folder, err = records.ByID[Folder](tx.app, id)
		if err != nil {
			return err
		}
		if workspace, given := submitted["workspace"]; given && cast.ToString(workspace) != folder.Workspace() {
			return problem.Invalid("workspace", "a folder stays in its workspace; move its chats instead")
		}
		if name, given := submitted["name"]; given {
			folder.SetName(records.Trim(cast.ToString(name)))
		}
		return problem.Wrap(tx.app.Save(folder), "save the folder")
	})
	return folder, err
}

// ImportFolder returns the id of the workspace's folder that an export knows by this key. Failing
// that, it takes one of the same name that was made here, or else creates it.
func (s *Store) ImportFolder(owner, workspace, key, name string) (id string, created bool, err error) {
	folder, err := records.First[Folder](s.app, dbx.HashExp{"owner": owner, "workspace": workspace, "importKey": key})
	if err == nil {
		return folder.Id, false, nil
	}
	if errors.Is(err, problem.ErrNotFound) {
		madeHere := dbx.HashExp{"owner": owner, "workspace": workspace, "importKey": "", "name": name}
		folder, err = records.First[Folder](s.app, madeHere, "rowid")
	}
	if errors.Is(err, problem.ErrNotFound) {
		folder, err = records.New[Folder](s.app)
	}
	if err != nil {
		return "", false, err
	}
	folder.SetImportKey(key)
	if !folder.IsNew() {
		return folder.Id, false, problem.Wrap(s.app.Save(folder), "save the folder")
	}
	folder.SetName(name)
	folder.SetWorkspace(workspace)
	if err := s.addFolder(access.Actor{ID: owner}, folder); err != nil {
		return "", false, err
	}
	return folder.Id, true, nil
}

// EmptyFolder takes the chats out of a folder, in batches.
func (s *Store) EmptyFolder(id string) error {
	return s.changeSessions(dbx.HashExp{"folder": id}, func(_ *Store, session *Session) error {
		session.SetFolder("")
		return nil
	})
}

// moveFolders gives all the folders of one workspace to another.
func (s *Store) moveFolders(from, to string) error {
	_, err := s.app.DB().Update(Folders, dbx.Params{"workspace": to}, dbx.HashExp{"workspace": from}).Execute()
	return problem.Wrap(err, "move the workspace's folders")
}

// checkFolder refuses a newly chosen folder unless it is of the chat's workspace. A chat that has
// no workspace yet takes the folder's, and one that leaves its workspace leaves its folder too.
func (e *Edit) checkFolder() error {
	session, stored := e.Session, e.stored()
	if session.Folder() == stored.Folder() && session.Workspace() != stored.Workspace() {
		session.SetFolder("")
	}
	if session.Folder() == "" || session.Folder() == stored.Folder() {
		return nil
	}
	folder, err := records.First[Folder](e.app, dbx.HashExp{"id": session.Folder(), "owner": session.Owner()})
	switch {
	case errors.Is(err, problem.ErrNotFound):
		return errNoSuchFolder
	case err != nil:
		return err
	case session.Workspace() == "":
		session.SetWorkspace(folder.Workspace())
	case session.Workspace() != folder.Workspace():
		return errFolderElsewhere
	}
	return nil
}
