package imports_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// foldersOf describes a user's folders, each as "workspace/name: titles".
func foldersOf(user *harness.Client) string {
	var lines []string
	for _, folder := range user.List("folders", "").OK().Get("items").Array() {
		titles := user.Get("/api/chat/sessions?archived=any&folder=" + folder.Get("id").Str).OK().Strs("items.#.title")
		slices.Sort(titles)
		workspace := user.View("workspaces", folder.Get("workspace").Str).OK().Str("name")
		lines = append(lines, fmt.Sprintf("%s/%s: %s", workspace, folder.Get("name").Str, strings.Join(titles, ", ")))
	}
	slices.Sort(lines)
	return strings.Join(lines, " | ")
}

func TestProjectsAndFoldersOfOtherAppsBecomeFolders(t *testing.T) {
	t.Parallel()
	ann := harness.Start(t).Member()
	gpt := func(title, gizmo string) fields {
		chat := gptChat(title, title, "Hi", "Hello")
		chat["gizmo_id"] = gizmo
		return chat
	}
	claude := func(title, field string, project any) fields {
		return fields{"uuid": title, "name": title, field: project, "chat_messages": []fields{
			{"uuid": "m", "sender": "human", "text": "Hi"},
		}}
	}
	webUI := fields{"id": "w", "title": "Rain", "folder_id": "f", "chat": fields{
		"messages": []fields{{"id": "m", "role": "user", "content": "Hi"}},
	}}
	upload(ann, list(gpt("Rome", ""))).OK() // as an earlier release would have left it
	file := zipped(
		"conversations.json", list(
			gpt("Rome", "g-p-1"), gpt("Oslo", "g-p-1"), gpt("Logo", "g-designer"), webUI,
			claude("Roses", "project_uuid", "p1"), claude("Bees", "project_uuid", "p2"),
			claude("Tax", "project", fields{"uuid": "p3", "name": "Money"}),
		),
		"projects.json", `[{"uuid": "p1", "name": "Garden"}]`, "projects/p2.json", `{"uuid": "p2", "name": "Hives"}`,
	)

	report := upload(ann, file).OK()
	harness.Equal(t, "report", counts(report), "7 found: 6 imported, 1 updated, 0 unchanged, 0 skipped; 8 messages")
	harness.Equal(t, "folders", foldersOf(ann), "Personal/Garden: Roses | Personal/Hives: Bees | Personal/Money: Tax | "+
		"Personal/Rain: Rain | Personal/Rome: Oslo, Rome")
	harness.Equal(t, "folders made", report.Num("folders"), 5)
	mentions(t, report.Str("notes"), "each (2) is named after one of its chats")
	mentions(t, report.Str("warnings"), "the custom GPT of a chat (1,")

	// What the user has arranged since stays as it is, and a new chat finds the renamed folder.
	oslo := session(t, ann, "Oslo")
	ann.Update("folders", oslo.Str("folder"), fields{"name": "Trips"}).OK()
	ann.Update("sessions", oslo.Str("id"), fields{"folder": ""}).OK()
	report = upload(ann, list(gpt("Oslo", "g-p-1"), gpt("Riga", "g-p-1"))).OK()
	harness.Equal(t, "a later report", counts(report), "2 found: 1 imported, 0 updated, 1 unchanged, 0 skipped; 2 messages")
	mentions(t, foldersOf(ann), "Personal/Trips: Riga, Rome")
}

func TestExportAllThenImportGivesTheSameFolders(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann, moved := server.Member(), server.Member()
	work := ann.Create("workspaces", fields{"name": "Work"}).OK().Str("id")
	var chat, folder string
	for _, title := range []string{"Rome", "Oslo"} { // two folders of one name
		folder = ann.Create("folders", fields{"name": "Trips"}).OK().Str("id")
		chat = ann.Create("sessions", fields{"title": title, "folder": folder}).OK().Str("id")
	}
	ann.Create("folders", fields{"name": "Empty", "workspace": work}).OK()
	const all = "Personal/Trips: Oslo | Personal/Trips: Rome | Work/Empty: "

	file := ann.Get("/api/chat/export").OK().Body
	for _, user := range []*harness.Client{moved, moved, ann} {
		harness.Equal(t, "faults", upload(user, file).OK().Str("[errors,warnings,notes]"), "[[],[],[]]")
		harness.Equal(t, "folders", foldersOf(user), all)
	}

	route, alone := "/api/chat/sessions/"+chat+"/export", server.Member()
	upload(alone, ann.Get(route).OK().Body).OK()
	harness.Equal(t, "one chat's folder", foldersOf(alone), "Personal/Trips: Oslo")
	harness.Equal(t, "what an admin sees of it", server.Owner().Get(route).OK().Str("session.folder"), "")
}
