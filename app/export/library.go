package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	now := time.Now()
	for _, stored := range documents {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		d := Document{ID: stored.Id, Name: stored.Name()}
		if err := x.lookUp(chat.Workspaces, stored.Workspace(), &d.Workspace, "name", "instructions"); err != nil {
			return err
		}
		name := path.Join("files", d.ID, folderNames{}.add(d.Name))
		err := a.addFile(stored.FileKey(), path.Join(path.Dir(LibraryPath), name), now)
		if err == nil {
			d.Path = name
		} else if !errors.Is(err, filesystem.ErrNotFound) { // one lost file must not fail the whole export
			return fmt.Errorf("document %s: %w", d.ID, err)
		}
		library.Documents = append(library.Documents, d)
	}
	w, err := a.createEntry(LibraryPath, now)
	if err != nil {
		return err
	}
	return problem.Wrap(json.NewEncoder(w).Encode(library), "write their list")
}
