package upgrade_test

import h "github.com/chatkeep/chatkeep/tests/harness"

const (
	ownInstructions = "Teach a beginner."
	promptText      = "Convert {{amount}} to grams"
)

// personal is a member's saved prompt, and a chat with their own agent in one of their folders.
type personal struct{ Folder, Chat string }

func (m *personal) make(w *world, base string) {
	add(w.ann, "prompts", h.Fields{"command": "grams", "title": "Grams", "content": promptText})
	add(w.ann, "folders", h.Fields{"name": "Empty"})
	m.Folder = add(w.ann, "folders", h.Fields{"name": "Lessons"})
	agent := add(w.ann, "agents", h.Fields{"name": "Tutor", "base": base, "instructions": ownInstructions})
	m.Chat = add(w.ann, "sessions", h.Fields{"title": "First lesson", "folder": m.Folder, "agent": agent})
	w.ann.Ask(m.Chat, "How do I begin?")
}

func (m *personal) check(w *world) {
	w.equal("the prompts", w.ann.List("prompts", "").OK().Strs("items.#.content"), []string{promptText})
	w.equal("the folders", w.ann.List("folders", "").OK().Num("totalItems"), 2)
	inFolder := w.ann.Get("/api/chat/sessions?folder=" + m.Folder).OK().Strs("items.#.id")
	w.equal("the folder's chats", inFolder, []string{m.Chat})
	w.ann.Ask(m.Chat, "And then?")
	w.contains("the own agent's instructions", w.lastCall().System, groupInstructions, ownInstructions)
}
