package importer

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// A documentKey is how a second import knows a document.
type documentKey struct {
	workspace, name string
	size            int64
}

// importLibraries adds the documents of Chatkeep exports that the user does not have.
func (r *run) importLibraries(ctx context.Context, assets *format.Assets) error {
	own, err := document.OwnedBy(r.app, r.User.ID)
	if err != nil {
		return fmt.Errorf("list the user's documents: %w", err)
	}
	known := map[documentKey][]string{}
	r.libraryIDs = map[string]string{}
	for _, d := range own {
		key := documentKey{d.Workspace(), d.Name(), d.Size()}
		known[key] = append(known[key], d.Id)
		r.libraryIDs[d.Id] = d.Id
	}

	for _, list := range r.archive.libraries {
		documents, err := readLibrary(list)
		if err != nil {
			r.archive.fault(list.Name, err)
			continue
		}
		r.report.noteApp("Chatkeep")
		for _, d := range documents {
			file := assets.In(path.Dir(list.Name)).At(d.Path, d.Name)
			if err := cmp.Or(ctx.Err(), r.importDocument(d, file, known)); err != nil {
				return err
			}
		}
	}
	return nil
}

func readLibrary(list format.File) ([]export.Document, error) {
	var library export.Library
	err := json.Unmarshal([]byte(format.ReadIndex(list).Raw), &library)
	if err != nil || library.Format != export.LibraryFormatName {
		return nil, errors.New("it is not a list of documents as Chatkeep writes it")
	}
	if library.Version > export.Version {
		return nil, errors.New("it was exported by a newer Chatkeep; upgrade this one")
	}
	return library.Documents, nil
}

// importDocument reports a fault of the document itself, and returns only one that ends the import.
func (r *run) importDocument(d export.Document, file format.File, known map[documentKey][]string) error {
	err := r.addDocument(d, file, known)
	_, unreadable := errors.AsType[readError](err)
	_, refused := errors.AsType[*problem.InvalidError](err)
	if unreadable || refused {
		r.report.warn("the document %.200q: %v", d.Name, err)
		return nil
	}
	return problem.Wrap(err, "import the document %.100q", d.Name)
}

func (r *run) addDocument(d export.Document, file format.File, known map[documentKey][]string) error {
	if file.Open == nil {
		return readError{errors.New("the export does not hold its file")}
	}
	var workspace string
	err := r.transact(func(tx core.App) (err error) {
		name := cmp.Or(d.Workspace.Name, "Imported")
		workspace, err = r.chats.In(tx).ImportWorkspace(r.User.ID, name, d.Workspace.Instructions)
		return err
	})
	if err != nil {
		return err
	}
	// Each known document stands for one in the file, since two may share a name and a size.
	key := documentKey{workspace, d.Name, file.Size}
	if ids := known[key]; len(ids) > 0 {
		r.libraryIDs[d.ID], known[key] = ids[0], ids[1:]
		return nil
	}

	r.unpacked.remove()
	loaded, err := r.load(file, documentFiles, 0)
	if err != nil {
		return err
	}
	loaded.OriginalName = d.Name
	added, err := document.Add(r.app, workspace, loaded)
	if err != nil {
		return err
	}
	r.libraryIDs[d.ID] = added.Id
	r.report.Documents++
	time.Sleep(r.Pause)
	return nil
}
