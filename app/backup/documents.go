package backup

import (
	"fmt"
	"path"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/records"
)

// documents is the folder of the libraries' files, in storage.
const documents = "documents_collection"

// addDocuments adds the files of the documents that the snapshot has. It follows a delete that has happened since.
func (a archive) addDocuments(app core.App, snapshot *snapshot) error {
	var stored []struct{ ID, File string }
	if err := snapshot.db.Select("id", "file").From(document.Documents).All(&stored); err != nil {
		return fmt.Errorf("list the documents: %w", err)
	}
	for _, d := range stored {
		name := path.Join(storage, documents, d.ID, d.File)
		// The file with the type comes first, since it is deleted last.
		for _, part := range []string{name + ".attrs", name} {
			if err := a.addEntry(part, nil); disk.IgnoreMissing(err) != nil {
				return err
			}
		}
		remains, err := records.Exists(app, `SELECT 1 FROM documents WHERE id = ?`, d.ID)
		if err == nil && !remains {
			err = records.Execute(snapshot.db, dbx.Params{"id": d.ID}, `DELETE FROM documents WHERE id = {:id}`)
		}
		if err != nil {
			return fmt.Errorf("check that a document remains: %w", err)
		}
	}
	return nil
}
