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
)

// A documentKey is how a second import knows a document.
type documentKey struct {
	workspace, agent, name string
	size                   int64
}

// knownDocuments has the ids of the documents that the user had before the import.
type knownDocuments map[documentKey][]string

// noteDocuments lets the sources of replies lead to documents that are here already.
func (r *run) noteDocuments(documents []*document.Document) knownDocuments {
	known := knownDocuments{}
	for _, d := range documents {
		key := documentKey{d.Workspace(), d.Agent(), d.Name(), d.Size()}
		known[key] = append(known[key], d.Id)
		r.libraryIDs[d.Id] = d.Id
	}
	return known
}

// importLibraries adds the documents of Chatkeep exports that the user does not have.
func (r *run) importLibraries(ctx context.Context, assets *format.Assets) error {
	own, err := document.OwnedBy(r.app, r.User.ID)
	if err != nil {
		return fmt.Errorf("list the user's documents: %w", err)
	}
	r.libraryIDs = map[string]string{}
	known := r.noteDocuments(own)

	for _, list := range r.archive.libraries {
		documents, err := readLibrary(list)
		if err != nil {
			r.archive.fault(list.Name, err)
			continue
		}
		r.report.noteApp("Chatkeep")
		for _, d := range documents {
			file := assets.In(path.Dir(list.Name)).At(d.Path, d.Name)
			if err := cmp.Or(ctx.Err(), r.importDocument(d, "", file, known)); err != nil {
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
// The document goes to the own agent with this id or, without one, to the workspace that it names.
func (r *run) importDocument(d export.Document, agentID string, file format.File, known knownDocuments) error {
	err := r.addDocument(d, agentID, file, known)
	if _, unreadable := errors.AsType[readError](err); unreadable {
		r.report.warn("the document %.200q: %v", d.Name, err)
		return nil
	}
	return r.warnIfRefused(err, "document", d.Name)
}

func (r *run) addDocument(d export.Document, agentID string, file format.File, known knownDocuments) error {
	if file.Open == nil {
		return readError{errors.New("the export does not hold its file")}
	}
	place, err := r.placeOf(d, agentID)
	if err != nil {
		return err
	}
	// Each known document stands for one in the file, since two may share a name and a size.
	key := documentKey{place.Workspace, place.Agent, d.Name, file.Size}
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
	added, err := document.Add(r.app, place, loaded)
	if err != nil {
		return err
	}
	r.libraryIDs[d.ID] = added.Id
	r.report.Documents++
	time.Sleep(r.Pause)
	return nil
}

func (r *run) placeOf(d export.Document, agentID string) (place document.Place, err error) {
	if agentID != "" {
		return document.Place{Agent: agentID}, nil
	}
	err = r.transact(func(tx core.App) (err error) {
		name := cmp.Or(d.Workspace.Name, "Imported")
		place.Workspace, err = r.chats.In(tx).ImportWorkspace(r.User.ID, name, d.Workspace.Instructions)
		return err
	})
	return place, err
}
