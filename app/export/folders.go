package export

import (
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// addFolders lists the user's folders, if there are any. Each chat names its own, but an empty one would be lost.
func (x *Exporter) addFolders(a archive, user access.Actor) error {
	var rows []struct{ ID, Name, Workspace string }
	err := x.app.DB().NewQuery(`SELECT id, name, workspace FROM folders WHERE owner = {:owner} ORDER BY rowid`).
		Bind(dbx.Params{"owner": user.ID}).All(&rows)
	if err != nil || len(rows) == 0 {
		return problem.Wrap(err, "list the folders")
	}

	list := FolderList{Format: FoldersFormatName, Version: Version}
	positions := map[string]int{}
	for _, row := range rows {
		at, known := positions[row.Workspace]
		if !known {
			var group WorkspaceFolders
			if err := x.lookUp(chat.Workspaces, row.Workspace, &group.Workspace, "name", "instructions"); err != nil {
				return err
			}
			at = len(list.Workspaces)
			positions[row.Workspace], list.Workspaces = at, append(list.Workspaces, group)
		}
		list.Workspaces[at].Folders = append(list.Workspaces[at].Folders, Folder{row.ID, row.Name})
	}
	return a.addList(FoldersPath, list)
}
