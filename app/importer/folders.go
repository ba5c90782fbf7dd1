package importer

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	maxFolderName = 200
	maxFolderKey  = 300
	// maxStandInName keeps a name that is taken from a chat's title short enough for the sidebar.
	maxStandInName = 60
)

// folderTally is what the report has to say about folders.
type folderTally struct {
	// unnamed counts the new folders that the export gave no name.
	unnamed int
	// pastLimit means that some folder could not be made.
	pastLimit bool
}

func (f folderTally) addTo(report *Report) {
	if f.unnamed > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf(
			"the export does not name its folders or projects, so each (%d) is named after one of its chats", f.unnamed))
	}
	if f.pastLimit {
		report.warn("folders past the limit of %d. Their chats are in no folder", chat.MaxFolders)
	}
}

// importFolder returns the id that a folder has in a workspace, or "" if there is no room for it.
// title stands in for a name that the export lacks.
func (r *run) importFolder(tx core.App, workspace string, folder format.Folder, title string) (string, error) {
	name := records.Trim(clip(folder.Name, maxFolderName))
	isUnnamed := name == ""
	if isUnnamed {
		name = cmp.Or(records.Trim(clip(title, maxStandInName)), "Imported")
	}
	id, created, err := r.chats.In(tx).ImportFolder(r.User.ID, workspace, clip(folder.Key, maxFolderKey), name)
	if errors.Is(err, chat.ErrFolderLimit) {
		r.folders.pastLimit = true
		return "", nil
	}
	if created {
		r.report.Folders++
	}
	if created && isUnnamed {
		r.folders.unnamed++
	}
	return id, err
}

// putInFolder gives a chat the export's folder, and reports whether that changed it. A chat that the
// user has edited here stays where it is, since they may have taken it out of that very folder.
func (r *run) putInFolder(tx core.App, c format.Chat, sessionID string) (moved bool, err error) {
	if c.Folder.Key == "" {
		return false, nil
	}
	chats := r.chats.In(tx)
	session, err := chats.Session(access.Server, sessionID)
	if err != nil || session.Folder() != "" || !session.EditedAt().IsZero() {
		return false, err
	}
	folder, err := r.importFolder(tx, session.Workspace(), c.Folder, c.Title)
	if folder == "" || err != nil {
		return false, err
	}
	return true, chats.Edit(sessionID, func(e *chat.Edit) error {
		e.Session.SetFolder(folder)
		return nil
	})
}

// completeFolder is putInFolder for a chat that an earlier import has brought.
func (r *run) completeFolder(c format.Chat, session string) (moved bool, err error) {
	if c.Folder.Key == "" {
		return false, nil
	}
	err = r.transact(func(tx core.App) error {
		moved, err = r.putInFolder(tx, c, session)
		return err
	})
	if err != nil {
		return false, saveError(c, err)
	}
	return moved, nil
}

// importFolderLists adds the folders of Chatkeep exports that the user does not have, empty ones too.
func (r *run) importFolderLists(ctx context.Context) error {
	for _, file := range r.archive.folderLists {
		var list export.FolderList
		err := json.Unmarshal([]byte(format.ReadIndex(file).Raw), &list)
		if err != nil || list.Format != export.FoldersFormatName || list.Version > export.Version {
			r.archive.fault(file.Name, "it is not a list of folders as this Chatkeep writes it")
			continue
		}
		r.report.noteApp("Chatkeep")
		for _, group := range list.Workspaces {
			for _, folder := range group.Folders {
				if err := cmp.Or(ctx.Err(), r.importListedFolder(group.Workspace, folder)); err != nil {
					return err
				}
				if r.folders.pastLimit {
					return nil
				}
			}
		}
	}
	return nil
}

func (r *run) importListedFolder(in export.Workspace, folder export.Folder) error {
	// The folder of an export from this very history may have been renamed since.
	if original, err := records.ByID[chat.Folder](r.app, folder.ID); err == nil && original.Owner() == r.User.ID {
		return nil
	}
	defer time.Sleep(r.Pause)
	err := r.transact(func(tx core.App) error {
		workspace, err := r.chats.In(tx).ImportWorkspace(r.User.ID, cmp.Or(in.Name, "Imported"), in.Instructions)
		if err != nil {
			return err
		}
		_, err = r.importFolder(tx, workspace, format.ChatkeepFolder(folder), "")
		return err
	})
	if invalid, ok := errors.AsType[validation.Errors](err); ok {
		r.report.warn("the folder %.200q: its workspace has values that cannot be stored (%v)", folder.Name, invalid)
		return nil
	}
	return problem.Wrap(err, "import the folder %.100q", folder.Name)
}
