package personal

import (
	"net/http"
	"testing"
	"time"
	_ "time/tzdata" // the machine may have no time zones

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAPromptIsPrivateUntilAnAdminSharesIt(t *testing.T) {
	w := start(t)
	author := w.server.Admin()
	clients := []*h.Client{w.ann, w.ann.Key(nil), w.bob, author, w.admin, author.Key(h.Fields{"visitors": true}).Visitor("x"), w.server.Guest()}
	wantReaders := func(id, want string) {
		t.Helper()
		for _, path := range []string{h.Records("prompts"), h.Records("prompts") + "/" + id} {
			w.equal("who sees "+path, whoSees(path, id, "ann annsKey bob author admin visitor guest", clients...), want)
		}
	}
	group := w.addGroup(w.ann.ID)

	anns := w.ann.Create("prompts", h.Fields{"command": "mail", "content": "Write", "owner": w.bob.ID}).OK().Str("id")
	wantReaders(anns, "ann annsKey")
	for _, sharing := range []h.Fields{{"everyone": true}, {"groups": []string{group}}, {"groups+": group}} {
		w.ann.Update("prompts", anns, sharing).Want(http.StatusForbidden)
	}

	id := author.Create("prompts", h.Fields{"command": "mail", "content": "Write"}).OK().Str("id")
	wantReaders(id, "author")
	author.Update("prompts", id, h.Fields{"groups": []string{group}}).OK()
	wantReaders(id, "ann annsKey author")
	w.admin.Delete("groups", group).OK()
	wantReaders(id, "author")

	tab := w.bob.Realtime("chat/me")
	author.Update("prompts", id, h.Fields{"everyone": true}).OK()
	tab.Await("chat/me", map[string]string{"action": "resync"})
	wantReaders(id, "ann annsKey bob author admin")
	w.ann.Update("prompts", id, h.Fields{"content": "x"}).Want(http.StatusNotFound)
	w.ann.Delete("prompts", id).Want(http.StatusNotFound)
	author.Key(nil).Update("prompts", id, h.Fields{"content": "x"}).Want(http.StatusNotFound)

	w.admin.Update("users", author.ID, h.Fields{"role": "member"}).OK()
	wantReaders(id, "author")
	author.Update("prompts", id, h.Fields{"content": "Still mine"}).OK()
}

func TestACommandIsOneWordOfItsOwner(t *testing.T) {
	w := start(t)
	save := func(command, content string) h.Response {
		return w.ann.Create("prompts", h.Fields{"command": command, "content": content})
	}
	w.equal("the command", save(" /Über-2 ", "x").OK().Str("command"), "über-2")
	for _, command := range []string{"ÜBER-2", "two words", "", "/", "a/b"} {
		w.equal("the field at fault", save(command, "x").Want(http.StatusBadRequest).Str("data.@keys"), `["command"]`)
	}
	w.equal("the field at fault", save("blank", " \n").Want(http.StatusBadRequest).Str("data.@keys"), `["content"]`)
}

func TestVariablesAreFilledInInstructionsAlone(t *testing.T) {
	w := start(t)
	w.admin.Update("agents", w.base, h.Fields{"instructions": "For {{user_name}} in {{ language }}. {{other}}"}).OK()
	w.bob.Update("users", w.bob.ID, h.Fields{"name": ""}).OK()
	w.equal("without values", w.ask(w.bob, w.base).System, "For the user in the user's language. {{other}}")

	const zone = "Pacific/Kiritimati"
	w.ann.Update("users", w.ann.ID, h.Fields{"timeZone": "Mars/Olympus"}).Want(http.StatusBadRequest)
	w.ann.Update("users", w.ann.ID, h.Fields{"name": "Ann\n\n{{date}}", "timeZone": zone, "browserLanguage": "de-CH"}).OK()
	w.ann.Update("workspaces", w.ann.Workspace(), h.Fields{"instructions": "{{date}} {{time}}"}).OK()

	const typed = "It is {{date}}"
	gate := h.NewGate(1)
	w.model.On(typed, h.Reply{Text: "One two three", Gate: gate})
	before := time.Now().Truncate(time.Minute)
	task := w.ann.Create("messages", h.Fields{"agent": w.base, "content": typed}).OK().Str("task")
	first := w.model.AwaitCall(typed, 1).System
	location, _ := time.LoadLocation(zone)
	told, err := time.ParseInLocation("For Ann {{date}} in German. {{other}}\n\n2006-01-02 15:04", first, location)
	if err != nil || told.Before(before) || told.After(time.Now()) {
		t.Fatalf("the instructions are %q at %v: %v", first, time.Now().In(location), err)
	}

	w.ann.Update("users", w.ann.ID, h.Fields{"name": "Anna", "timeZone": "America/Lima"}).OK()
	w.server.Kill()
	gate.Open()
	w.server.Start()
	w.equal("the reply", w.ann.Wait(task).Str("response"), "One two three")
	w.equal("the instructions after a restart", w.model.AwaitCall(typed, 2).System, first)
}
