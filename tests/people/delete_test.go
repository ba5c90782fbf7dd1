package people

import (
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestADeletedPersonIsCountedAndThenErased(t *testing.T) {
	w := start(t)
	const secret = "wolpertinger"
	ann, admin := w.Admin(), w.Admin()
	group, workspace := w.addGroup("Sales", ann.ID, admin.ID), ann.Workspace()
	shared := w.owner.List("agents", "").OK().Str("items.0.id")
	ann.Update("users", ann.ID, h.Fields{"settings": h.Fields{"note": secret}}).OK()
	sent := ann.Ask("", "A "+secret)
	ann.Wait(ann.Attach("", "Read this", secret+".txt", "A "+secret).Str("task"))
	ann.Create("feedback", h.Fields{"message": sent.Task, "rating": 1, "comment": secret}).OK()
	ann.Create("folders", h.Fields{"name": secret, "workspace": workspace}).OK()
	ann.Create("prompts", h.Fields{"command": "mine", "content": secret}).OK()
	ann.Create("prompts", h.Fields{"command": "ours", "content": secret, "everyone": true}).OK()
	own := ann.Create("agents", h.Fields{"name": "Mine", "base": shared, "instructions": secret}).OK().Str("id")
	ann.AddDocument(workspace, "own.txt", "A "+secret)
	ann.AwaitDocument(ann.Create("documents", h.DocumentForm("agent", own, "agent.txt", "A "+secret)).OK().Str("id"))
	kept := ann.Create("documents", h.DocumentForm("agent", shared, "all.txt", "For all")).OK().Str("id")
	ann.Key(nil)
	ann.Post("/api/chat/sessions/"+sent.Session+"/shares", h.Fields{}).OK()
	ann.Post("/api/chat/feeds", h.Fields{"name": secret}).OK()
	invite(ann, nil)
	admin.Ask("", "Not hers")

	path := "/api/chat/users/" + ann.ID + "/belongings"
	wantRefusal(t, admin.Get(path), 403, "only an owner")
	h.Equal(t, "what goes", w.owner.Get(path).OK().Get("@ugly").Raw,
		`{"chats":2,"files":1,"workspaces":1,"folders":1,"documents":2,"prompts":2,"sharedPrompts":1,"agents":1,`+
			`"keys":1,"shares":1,"feeds":1,"ratings":1,"botLinks":0,"invites":1}`)

	usage := func() h.JSON { return w.owner.Get("/api/chat/usage?by=user").OK().At(`items.#(id=="` + ann.ID + `")`) }
	spent := usage().Num("outputTokens")

	w.owner.Delete("users", ann.ID).OK()
	if row := usage(); spent == 0 || row.Num("outputTokens") < spent || strings.Contains(row.Raw, ann.Email) {
		t.Errorf("of %d tokens, the ledger keeps %s", spent, row.Raw)
	}
	w.owner.Get(path).Want(404)
	h.Equal(t, "the group's members", w.owner.View("groups", group).OK().Strs("members"), []string{admin.ID})
	w.owner.View("documents", kept).OK()
	left := []int{w.count("sessions"), w.count("invites"), w.count("agents WHERE id = ?", own)}
	h.Equal(t, "chats, invites and own agents left", left, []int{1, 0, 0})
	w.AwaitErased(secret)
}
