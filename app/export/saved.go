package export

import (
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/prompt"
)

// SavedPath is the zip's folder for the user's prompts and own agents. They are there to be read, and not imported.
const SavedPath = "prompts-and-agents"

func (x *Exporter) addPrompts(a archive, user access.Actor) error {
	prompts, err := prompt.OwnedBy(x.app, user.ID)
	if err != nil {
		return err
	}
	for _, p := range prompts {
		name := path.Join(SavedPath, "prompts", p.Command()+".md")
		if err := a.addText(name, p.Title(), p.Content()); err != nil {
			return err
		}
	}
	return nil
}

func (x *Exporter) addOwnAgents(a archive, user access.Actor) error {
	agents, err := agent.OwnedBy(x.app, user.ID)
	if err != nil {
		return err
	}
	for _, own := range agents {
		if !user.CanUse(own.Id) { // a key that is limited to other agents
			continue
		}
		if err := x.addOwnAgent(a, own); err != nil {
			return fmt.Errorf("agent %s: %w", own.Id, err)
		}
	}
	return nil
}

func (x *Exporter) addOwnAgent(a archive, own *agent.Agent) error {
	folder := path.Join(SavedPath, "agents", own.Slug())
	if err := a.addText(path.Join(folder, "instructions.md"), own.Name(), own.Instructions()); err != nil {
		return err
	}
	documents, err := document.OfAgent(x.app, own.Id)
	if err != nil {
		return err
	}
	for _, d := range documents {
		name := path.Join(folder, "files", d.Id, folderNames{}.add(d.Name()))
		err := a.addFile(d.FileKey(), name, time.Now())
		if err != nil && !errors.Is(err, filesystem.ErrNotFound) { // one lost file must not fail the whole export
			return err
		}
	}
	return nil
}

// addText adds a text as it was typed, under its title if it has one.
func (a archive) addText(name, title, text string) error {
	w, err := a.createEntry(name, time.Now())
	if err != nil {
		return err
	}
	if title != "" {
		text = "# " + title + "\n\n" + text
	}
	_, err = io.WriteString(w, text)
	return err
}
