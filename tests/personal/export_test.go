package personal

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func importZip(user *h.Client, export string) h.Response {
	form := h.Form{Files: []h.File{{Field: "file", Name: "ann.zip", Data: []byte(export)}}}
	return user.Post("/api/chat/import", form).OK()
}

func TestAnExportHoldsPromptsAndOwnAgents(t *testing.T) {
	w := start(t)
	w.ask(w.ann, w.base)
	own := w.addOwn(h.Fields{"name": "../Tutor"}).OK()
	document := w.ann.Create("documents", h.DocumentForm("agent", own.Str("id"), "notes.json", "[1]")).OK().Str("id")
	w.ann.Create("prompts", h.Fields{"command": "mail", "content": "Write to {{whom}}"}).OK()

	export := w.ann.Get("/api/chat/export").OK().Body
	files, err := zip.NewReader(strings.NewReader(export), int64(len(export)))
	w.equal("the zip's fault", err, nil)
	for name, want := range map[string]string{
		"prompts/mail.md": "Write to {{whom}}",
		"agents/" + own.Str("slug") + "/instructions.md":                   "# ../Tutor\n\nTeach.",
		"agents/" + own.Str("slug") + "/files/" + document + "/notes.json": "[1]",
	} {
		content, _ := fs.ReadFile(files, "prompts-and-agents/"+name)
		w.equal(name, string(content), want)
	}
}

func TestAnImportBringsPromptsAndOwnAgentsBack(t *testing.T) {
	w := start(t)
	w.admin.Update("agents", w.base, h.Fields{"tools": []string{"history", "documents"}}).OK()
	anns := w.addOwn(h.Fields{"tools": []string{"history", "documents"}}).OK().Str("id")
	form := h.DocumentForm("agent", anns, "herons.txt", "Herons nest in secret trees.")
	w.ann.AwaitDocument(w.ann.Create("documents", form).OK().Str("id"))
	w.ask(w.ann, anns)
	w.ann.Create("prompts", h.Fields{"command": "mail", "title": "Mail", "content": "Write to {{whom}}"}).OK()
	w.ann.Create("prompts", h.Fields{"command": "taken", "content": "Hers"}).OK()
	export := w.ann.Get("/api/chat/export").OK().Body
	const added = "[prompts,agents,documents]"
	w.equal("what her own import adds", importZip(w.ann, export).Str("[prompts,agents,documents,warnings]"), "[0,0,0,[]]")

	w.admin.Update("agents", w.base, h.Fields{"tools": []string{"documents"}}).OK()
	w.bob.Create("prompts", h.Fields{"command": "taken", "content": "His"}).OK()
	report := importZip(w.bob, export)
	w.equal("what is added", report.Str(added), "[1,1,1]")
	w.equal("what is left out", report.Strs("warnings"), []string{
		`the prompt "/taken": You already have a prompt with this command.`,
		`those tools of the agent "Secret tutor" that its base lacks here`,
	})
	w.equal("his prompts", w.bob.List("prompts", "command = 'mail'").Str("items.#.[title,content]"), `[["Mail","Write to {{whom}}"]]`)
	own := w.bob.List("agents", "owner != ''").Str("items.0.id")
	w.equal("his agent", w.bob.View("agents", own).Str("[base,tools]"), `["`+w.base+`",["documents"]]`)
	document := w.bob.List("documents", "").Str("items.0.id")
	w.bob.AwaitDocument(document)
	chat := w.bob.List("sessions", "").Str("items.0.id")
	w.equal("what the reply cites", w.bob.Transcript(chat).Strs("items.1.sources.#.document"), []string{document})
	w.bob.Ask(chat, "And herons in winter?")
	calls := w.model.Calls()
	w.equal("the chat keeps its agent", strings.HasPrefix(calls[len(calls)-1].System, "Stay on topic.\n\nTeach."), true)
	w.bob.Update("agents", own, h.Fields{"name": "Renamed"}).OK()
	w.equal("what a second import adds", importZip(w.bob, export).Str(added), "[0,0,0]")

	w.admin.Update("agents", w.base, h.Fields{"groups": []string{w.addGroup(w.ann.ID)}}).OK()
	outsider := w.server.Member()
	w.equal("what a key adds", importZip(outsider.Key(nil), export).Str(added), "[0,0,0]")
	w.equal("what is added outside the base's group", importZip(outsider, export).Str("[prompts,agents,documents,notes.#]"), "[2,1,1,1]")
	w.equal("that agent", outsider.List("agents", "owner != ''").Str("items.0.[base,instructions]"), `["","Teach."]`)
}
