package review

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// maxInstructionBytes bounds what the workspaces' instructions add to a first screen.
const maxInstructionBytes = 1 << 20

// Home is what a user's first screen shows around the open chat.
type Home struct {
	Workspaces []*chat.Workspace `json:"workspaces"`
	Workspace  *chat.Workspace   `json:"workspace"`
	Agents     []*agent.Agent    `json:"agents"`
	// Sessions are the workspace's pinned chats, then a first page of its others that are not unlisted.
	Sessions []*chat.Session `json:"sessions"`
	// Folders are all of the workspace's, oldest first.
	Folders []FolderName `json:"folders"`
	// MoreSessions are what Sessions lacks of the first page of chats in no folder, and of the open folders.
	MoreSessions []*chat.Session `json:"moreSessions"`
	// QuickChats are all of the workspace's that come back as tabs.
	QuickChats []*chat.Session `json:"quickChats"`
	Tasks      []*chat.Task    `json:"tasks"`
}

// Home returns a user's first screen, in the first of the wanted workspaces that
// is theirs, or else in their first one.
func (s *Service) Home(user access.Actor, wanted, openFolders []string) (*Home, error) {
	workspaces, err := s.workspaces(user.ID)
	if err != nil {
		return nil, err
	}
	if len(workspaces) == 0 { // the user was deleted a moment ago
		return nil, problem.ErrNotFound
	}
	home := &Home{Workspaces: workspaces, Workspace: workspaces[0]}
	for _, id := range slices.Backward(wanted) {
		i := slices.IndexFunc(workspaces, func(w *chat.Workspace) bool { return w.Id == id })
		if i >= 0 {
			home.Workspace = workspaces[i]
		}
	}

	list := func(match dbx.HashExp, limit int) ([]*chat.Session, error) {
		inWorkspace := dbx.HashExp{"workspace": home.Workspace.Id, "archived": false}
		return s.sessions(dbx.And(inWorkspace, notInternal, match), limit)
	}
	pinned, pinnedErr := list(dbx.HashExp{"quick": false, "pinned": true}, -1)
	recent, recentErr := list(dbx.HashExp{"quick": false, "pinned": false, "unlisted": false}, chat.PageSize(0))
	quick, quickErr := list(dbx.HashExp{"quick": true, "origin": "user", "workflow": "", "unlisted": false}, -1)
	agents, agentsErr := agent.UsableBy(s.app, user)
	tasks, tasksErr := s.chats.UnfinishedTasks(dbx.HashExp{"owner": user.ID})
	home.Sessions, home.QuickChats, home.Agents, home.Tasks = slices.Concat(pinned, recent), quick, agents, tasks
	return home, errors.Join(pinnedErr, recentErr, quickErr, agentsErr, tasksErr, s.addFolders(home, openFolders))
}

// workspaces lists a user's, oldest first. If their instructions are too long together, the
// field is left out: a thousand of them would cost the server hundreds of megabytes at each start.
func (s *Service) workspaces(owner string) ([]*chat.Workspace, error) {
	owned := dbx.HashExp{"owner": owner}
	var size float64
	err := s.app.DB().Select("total(octet_length(instructions))").From(chat.Workspaces).Where(owned).Row(&size)
	if err != nil {
		return nil, fmt.Errorf("measure the workspaces: %w", err)
	}
	if size <= maxInstructionBytes {
		return records.All[chat.Workspace](s.app, owned, "rowid")
	}
	var workspaces []*chat.Workspace
	err = s.app.RecordQuery(chat.Workspaces).Select("id", "name", "owner", "created", "updated").
		Where(owned).OrderBy("rowid").All(&workspaces)
	for _, workspace := range workspaces {
		workspace.Hide("instructions")
	}
	return workspaces, problem.Wrap(err, "list the workspaces")
}
