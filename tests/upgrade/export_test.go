package upgrade_test

import (
	"slices"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// export is the zip of all that the member has, which people keep for longer than a release lasts.
type export struct {
	Zip []byte
	// Messages are the texts in it, sorted.
	Messages []string
}

func messagesOf(user *h.Client) []string {
	return slices.Sorted(slices.Values(user.List("messages", "").OK().Strs("items.#.content")))
}

func (m *export) make(w *world) {
	m.Zip = []byte(w.ann.Get("/api/chat/export").OK().Body)
	// The reply that waits for approval is no message yet, but is exported as far as it has come.
	m.Messages = append(messagesOf(w.ann), lookText)
	slices.Sort(m.Messages)
}

func (m *export) check(w *world) {
	user := w.Member()
	form := h.Form{Files: []h.File{{Field: "file", Name: "export.zip", Data: m.Zip}}}
	report := user.Post("/api/chat/import", form).OK()
	w.equal("the import's warnings", report.Strs("warnings"), []string(nil))
	w.equal("the prompts, agents and documents imported", report.Str("[prompts,agents,documents]"), "[1,1,1]")
	w.equal("the imported messages", messagesOf(user), m.Messages)
	withFile := user.List("messages", "content = 'Read my recipe'").OK().At("items.0")
	w.equal("the imported file", user.Attachment(withFile), fileText)
	w.equal("the imported result", user.List("tool_calls", "").OK().Str("items.0.result"), readResult)
	folder := user.List("sessions", "title = 'First lesson'").OK().Str("items.0.folder")
	w.equal("the imported folder", user.View("folders", folder).OK().Str("name"), "Lessons")
}
