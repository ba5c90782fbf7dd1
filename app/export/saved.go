package export

import (
	"io"
	"path"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/prompt"
)

// addSaved adds the user's prompts and own agents, if there are any: as Markdown to read, and as a list to import.
func (x *Exporter) addSaved(a archive, user access.Actor) (err error) {
	saved := Saved{Format: SavedFormatName, Version: Version}
	if saved.Prompts, err = x.addPrompts(a, user); err != nil {
		return err
	}
	if saved.Agents, err = x.addOwnAgents(a, user); err != nil {
		return err
	}
	if len(saved.Prompts)+len(saved.Agents) == 0 {
		return nil
	}
	return a.addList(SavedPath, saved)
}

func (x *Exporter) addPrompts(a archive, user access.Actor) (listed []Prompt, err error) {
	prompts, err := prompt.OwnedBy(x.app, user.ID)
	if err != nil {
		return nil, err
	}
	for _, p := range prompts {
		name := path.Join(path.Dir(SavedPath), "prompts", p.Command()+".md")
		if err := a.addText(name, p.Title(), p.Content()); err != nil {
			return nil, err
		}
		listed = append(listed, Prompt{p.Command(), p.Title(), p.Content()})
	}
	return listed, nil
}

func (x *Exporter) addOwnAgents(a archive, user access.Actor) (listed []OwnAgent, err error) {
	agents, err := agent.OwnedBy(x.app, user.ID)
	if err != nil {
		return nil, err
	}
	for _, stored := range agents {
		if !user.CanUse(stored.Id) { // a key that is limited to other agents
			continue
		}
		own, err := x.addOwnAgent(a, stored)
		if err != nil {
			return nil, err
		}
		listed = append(listed, own)
	}
	return listed, nil
}

func (x *Exporter) addOwnAgent(a archive, stored *agent.Agent) (OwnAgent, error) {
	own := OwnAgent{ID: stored.Id, Slug: stored.Slug(), Name: stored.Name(), Instructions: stored.Instructions()}
	own.Tools, _ = stored.Tools() // agent.Prepare refuses what is not a list
	if err := x.lookUp(agent.Agents, stored.Base(), &own.Base, "slug", "name"); err != nil {
		return own, err
	}
	documents, err := document.OfAgent(x.app, own.ID)
	if err != nil {
		return own, err
	}
	folder := path.Join("agents", own.Slug)
	for _, d := range documents {
		listed, err := a.addDocument(d, SavedPath, folder)
		if err != nil {
			return own, err
		}
		own.Documents = append(own.Documents, listed)
	}
	return own, a.addText(path.Join(path.Dir(SavedPath), folder, "instructions.md"), own.Name, own.Instructions)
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
