package review

import (
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// MaxOpenFolders is how many folders a first screen can show the chats of.
	MaxOpenFolders = 20
	// chatsPerFolder is how many chats it shows of each.
	chatsPerFolder = 20
)

// FolderName is all that a first screen needs of a folder. Hundreds of them cost less than a few records.
type FolderName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// addFolders names the workspace's folders, and adds the chats that a sidebar with folders lacks:
// the first page of those in no folder, and the newest in each open one. It reads no other folder's.
func (s *Service) addFolders(home *Home, open []string) error {
	home.Folders, home.MoreSessions = []FolderName{}, []*chat.Session{}
	err := s.app.DB().Select("id", "name").From(chat.Folders).
		Where(dbx.HashExp{"workspace": home.Workspace.Id}).OrderBy("rowid").All(&home.Folders)
	if err != nil || len(home.Folders) == 0 {
		return problem.Wrap(err, "list the folders")
	}

	known := make([]string, len(home.Sessions))
	for i, session := range home.Sessions {
		known[i] = session.Id
	}
	add := func(match dbx.HashExp, limit int) error {
		shown := dbx.HashExp{"workspace": home.Workspace.Id, "archived": false, "quick": false, "pinned": false}
		var ids []string
		err := s.app.DB().Select("id").From(chat.Sessions).Where(dbx.And(shown, notInternal, match)).
			OrderBy("lastActivity DESC", "rowid DESC").Limit(int64(limit)).Column(&ids)
		ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(known, id) })
		if err != nil || len(ids) == 0 {
			return problem.Wrap(err, "list a folder's chats")
		}
		sessions, err := s.sessions(records.In("id", ids), -1)
		home.MoreSessions = append(home.MoreSessions, sessions...)
		return err
	}

	for _, folder := range home.Folders {
		if !slices.Contains(open, folder.ID) {
			continue
		}
		if err := add(dbx.HashExp{"folder": folder.ID}, chatsPerFolder); err != nil {
			return err
		}
	}
	return add(dbx.HashExp{"folder": "", "unlisted": false}, chat.PageSize(0))
}
