package export

import (
	"context"
	"errors"
	"path"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/problem"
)

// addLibrary adds the documents of the user's workspaces, if there are any, and their list.
func (x *Exporter) addLibrary(ctx context.Context, a archive, user access.Actor) error {
	documents, err := document.OwnedBy(x.app, user.ID)
	if err != nil || len(documents) == 0 {
		return err
	}
	library := Library{Format: LibraryFormatName, Version: Version}
	for _, stored := range documents {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		d, err := a.addDocument(stored, LibraryPath, "")
		if err != nil {
			return err
		}
		if err := x.lookUp(chat.Workspaces, stored.Workspace(), &d.Workspace, "name", "instructions"); err != nil {
			return err
		}
		library.Documents = append(library.Documents, d)
	}
	return a.addList(LibraryPath, library)
}

// addDocument adds a document's file in a folder beside the list that is to name it.
func (a archive) addDocument(stored *document.Document, list, folder string) (Document, error) {
	d := Document{ID: stored.Id, Name: stored.Name()}
	name := path.Join(folder, "files", d.ID, folderNames{}.add(d.Name))
	err := a.addFile(stored.FileKey(), path.Join(path.Dir(list), name), time.Now())
	if errors.Is(err, filesystem.ErrNotFound) { // one lost file must not fail the whole export
		return d, nil
	}
	d.Path = name
	return d, problem.Wrap(err, "document %s", d.ID)
}
