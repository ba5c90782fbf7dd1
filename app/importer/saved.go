package importer

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/prompt"
	"github.com/chatkeep/chatkeep/app/records"
)

// importSavedLists adds the prompts and own agents of Chatkeep exports that the user does not have.
func (r *run) importSavedLists(ctx context.Context, assets *format.Assets) error {
	r.ownAgentIDs = map[string]string{}
	for _, file := range r.archive.savedLists {
		var saved export.Saved
		err := json.Unmarshal([]byte(format.ReadIndex(file).Raw), &saved)
		if err != nil || saved.Format != export.SavedFormatName || saved.Version > export.Version {
			r.archive.fault(file.Name, "it is not a list of prompts and agents as this Chatkeep writes it")
			continue
		}
		r.report.noteApp("Chatkeep")
		if err := r.importSaved(ctx, saved, assets.In(path.Dir(file.Name))); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) importSaved(ctx context.Context, saved export.Saved, assets *format.Assets) error {
	if r.User.Key != "" {
		r.report.warn("prompts and own agents, which a key cannot add; import the file in the web app")
		return nil
	}
	for _, p := range saved.Prompts {
		err := cmp.Or(ctx.Err(), r.importPrompt(p))
		if err := r.warnIfRefused(err, "prompt", "/"+p.Command); err != nil {
			return err
		}
	}
	for _, own := range saved.Agents {
		err := cmp.Or(ctx.Err(), r.importOwnAgent(ctx, own, assets))
		if err := r.warnIfRefused(err, "agent", own.Name); err != nil {
			return err
		}
	}
	return nil
}

// warnIfRefused reports a fault of one item in the file, and returns only an error that ends the import.
func (r *run) warnIfRefused(err error, kind, name string) error {
	if IsRefusal(err) {
		r.report.warn("the %s %.200q: %v", kind, name, err)
		return nil
	}
	return problem.Wrap(err, "import the %s %.100q", kind, name)
}

// importPrompt adds a prompt as a private one. If its command has another text here, the save refuses it.
func (r *run) importPrompt(listed export.Prompt) error {
	same := dbx.HashExp{"owner": r.User.ID, "command": listed.Command, "content": listed.Content}
	if _, err := records.First[prompt.Prompt](r.app, same); !errors.Is(err, problem.ErrNotFound) {
		return err
	}
	p, err := records.New[prompt.Prompt](r.app)
	if err != nil {
		return err
	}
	p.SetCommand(listed.Command)
	p.SetTitle(listed.Title)
	p.SetContent(listed.Content)
	defer time.Sleep(r.Pause)
	err = r.transact(func(tx core.App) error {
		if err := prompt.CheckRequest(tx, r.User, p); err != nil {
			return err
		}
		return tx.Save(p)
	})
	if err == nil {
		r.report.Prompts++
	}
	return err
}

func (r *run) importOwnAgent(ctx context.Context, listed export.OwnAgent, assets *format.Assets) error {
	// It is here already if the export is from this very account, or has been imported before.
	newID := importedID(r.User.ID, listed.ID)
	own, err := records.First[agent.Agent](r.app, dbx.HashExp{"owner": r.User.ID, "id": []any{listed.ID, newID}})
	if errors.Is(err, problem.ErrNotFound) {
		own, err = r.addOwnAgent(listed, newID)
	}
	if err != nil {
		return err
	}
	r.ownAgentIDs[listed.Slug] = own.Id

	documents, err := document.OfAgent(r.app, own.Id)
	if err != nil {
		return err
	}
	known := r.noteDocuments(documents)
	for _, d := range listed.Documents {
		if err := cmp.Or(ctx.Err(), r.importDocument(d, own.Id, assets.At(d.Path, d.Name), known)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) addOwnAgent(listed export.OwnAgent, id string) (*agent.Agent, error) {
	own, err := records.New[agent.Agent](r.app)
	if err != nil {
		return nil, err
	}
	own.Id = id
	own.SetOwner(r.User.ID)
	own.SetName(records.Trim(listed.Name))
	own.SetInstructions(listed.Instructions)
	defer time.Sleep(r.Pause)
	err = r.transact(func(tx core.App) error { return agent.ImportOwn(tx, own, listed.Base.Slug, listed.Tools) })
	if err != nil {
		return nil, err
	}
	r.report.Agents++
	tools, _ := own.Tools()
	switch {
	case own.Base() == "":
		r.report.Notes = append(r.report.Notes, fmt.Sprintf(
			"the base of the agent %.200q is not here for you; choose one under Settings, My agents", own.Name()))
	case len(tools) < len(listed.Tools):
		r.report.warn("those tools of the agent %.200q that its base lacks here", own.Name())
	}
	return own, nil
}
