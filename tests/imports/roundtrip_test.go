package imports_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// incidental matches what differs between a chat's export and that of its import:
// the time of export, where the chat took place, and the suffix of a stored file.
var incidental = regexp.MustCompile(`"(exportedAt|channel|sessionKey)": ?"[^"]*",?\s*|_[a-z0-9]{10}\.png`)

// history is all of a user's chats as they export, with ids numbered in order of appearance.
func history(user *harness.Client) (chats []string) {
	for _, id := range user.Get("/api/chat/sessions?archived=any").OK().Strs("items.#.id") {
		export := user.Get("/api/chat/sessions/" + id + "/export").OK()
		text := incidental.ReplaceAllString(export.Body, "")
		for i, id := range append(export.Strs("messages.#.id"), id) {
			text = strings.ReplaceAll(text, id, fmt.Sprint("#", i))
		}
		chats = append(chats, text)
	}
	return chats
}

func TestExportAllThenImportGivesTheSameChats(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	model.On("Think", harness.Reply{Text: "Thought " + harness.Words(20), Reasoning: "Hm hm", Finish: "length"})
	model.On("Fail", harness.Reply{Status: 400, Error: "No"})
	model.On("Break", harness.Reply{Text: "one two three", Fault: harness.Cut, After: 1}, harness.Reply{Text: "one two three"})
	old, empty := harness.Start(t, model.Env()), harness.Start(t, model.Env())
	ann := old.Member()

	workspace := ann.Create("workspaces", fields{"name": "Bakery", "instructions": "Be brief", "owner": ann.ID}).OK().Str("id")
	chat := ann.Create("sessions", fields{"title": "Branches", "workspace": workspace, "pinned": true}).OK().Str("id")
	first := ann.Ask(chat, "Think")
	ann.Ask(chat, "Break")
	ann.Wait(ann.Create("tasks", fields{"prompt": first.Message}).OK().Str("id"))
	ann.Wait(ann.Create("messages", fields{"content": "Edited", "replaces": first.Message}).OK().Str("task"))
	ann.Update("sessions", chat, fields{"head": first.Task}).OK()
	ann.Create("feedback", fields{"message": first.Task, "rating": -1, "comment": "Too short"}).OK()
	old.Superuser().Update("sessions", chat, fields{"summary": "Thoughts", "summaryAt": "2026-01-01 00:00:00.000Z",
		"insights": `{"topics":["bread"],"sentiment":"neutral","resolved":true,"language":"en"}`}).OK()

	failed := ann.Send("", "Fail")
	ann.Wait(failed.Task)
	ann.Update("sessions", failed.Session, fields{"archived": true}).OK()
	pictured := ann.Create("messages", harness.Form{Files: []harness.File{{Field: "files", Name: "cat.png", Data: []byte(picture)}}}).OK()
	ann.Wait(pictured.Str("task"))
	ann.Update("sessions", pictured.Str("session"), fields{"quick": true}).OK()
	ann.Create("sessions", fields{"title": "Not begun", "unlisted": true, "metadata": fields{"order": 17}}).OK()

	file, moved := ann.Get("/api/chat/export").OK().Body, empty.Member()
	harness.Equal(t, "report", counts(upload(moved, file)), "4 found: 4 imported, 0 updated, 0 unchanged, 0 skipped; 11 messages")
	harness.Equal(t, "chats", strings.Join(history(moved), "\n"), strings.Join(history(ann), "\n"))
	harness.Equal(t, "metadata", session(t, moved, "Not begun").Str("metadata.order"), "17")
	harness.Equal(t, "picture", download(moved, moved.Transcript(session(t, moved, "cat.png").Str("id")).At("items.0")), picture)
	for _, user := range []*harness.Client{ann, moved} {
		harness.Equal(t, "a repeat", counts(upload(user, file)), "4 found: 0 imported, 0 updated, 4 unchanged, 0 skipped; 0 messages")
	}
}

func TestAFileSpeaksOnlyForItsImporter(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob := server.Member(), server.Member()
	anns, bobs := ann.Ask("", "Mine"), bob.Ask("", "Private")
	edited := func(title string, sent harness.Sent) any {
		return fields{"format": "chatkeep", "version": 1,
			"session": fields{
				"id": sent.Session, "title": title, "owner": bob.ID, "channel": "slack", "reported": true,
				"externalUser": "bob", "insights": fields{"topics": 7},
			},
			"messages": []fields{{"id": "added", "parent": sent.Task, "role": "assistant", "content": "Forged", "feedback": []fields{
				{"rating": -1, "author": bob.ID, "source": "admin"}, {"rating": 1, "mine": true, "author": bob.ID, "source": "admin"},
			}}},
		}
	}

	report := upload(ann, list(edited("Of my own", anns), edited("Of Bob's", bobs)))
	harness.Equal(t, "report", counts(report), "2 found: 2 imported, 0 updated, 0 unchanged, 0 skipped; 2 messages")
	harness.Equal(t, "her own chat", branch(ann, anns.Session), "Mine | You said: Mine")
	harness.Equal(t, "his chat", branch(bob, bobs.Session), "Private | You said: Private")
	copied := session(t, ann, "Of Bob's")
	harness.Equal(t, "the copy", copied.Str("[channel,reported,externalUser,insights]"), `["import",false,"",null]`)
	harness.Equal(t, "its branch", branch(ann, copied.Str("id")), "Forged")
	hers := fmt.Sprintf(`[%q,"app",1]`, ann.ID)
	harness.Equal(t, "ratings", server.Owner().List("feedback", "").Str("items.#.[author,source,rating]"), "["+hers+","+hers+"]")
}
