package imports_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnImportedChatIsKeptFoundAndContinued(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	server := harness.Start(t, model.Env(), harness.Env{"CHATKEEP_TITLES": "model"})
	ann, bob := server.Member(), server.Member()
	title := "  A <b>title</b> that is a good deal longer than any that Chatkeep would give a chat "
	file := list(gptChat("c", title, "Where do quokkas live?", "On Rottnest."), gptChat("untitled", "", "No title here", "None"))

	harness.Equal(t, "status at first", ann.Get(route).OK().Str("state"), "idle")
	harness.Equal(t, "report", counts(upload(ann, file)), "2 found: 2 imported, 0 updated, 0 unchanged, 0 skipped; 4 messages")
	harness.Equal(t, "status", ann.Get(route).Str("report.imported"), "2")
	harness.Equal(t, "another's status", bob.Get(route).Str("state"), "idle")
	chat := session(t, ann, title)
	harness.Equal(t, "session", chat.Str("[channel,created,lastActivity,messageCount,userMessageCount,preview]"),
		`["import","2023-11-14 22:13:19.000Z","2023-11-14 22:13:21.000Z",2,1,"On Rottnest."]`)
	harness.Equal(t, "reply", ann.Transcript(chat.Str("id")).Str("items.1.[model,status,sentAt]"), `["gpt-4o","completed","2023-11-14 22:13:21.000Z"]`)
	harness.Equal(t, "found", ann.Get("/api/chat/search?q=quokkas").OK().Str("items.0.session"), chat.Str("id"))

	ann.Ask(chat.Str("id"), "And wombats?")
	ann.Ask(session(t, ann, "No title here").Str("id"), "Still none")
	harness.Equal(t, "context", fmt.Sprint(model.AwaitCall("And wombats?", 1).Turns), fmt.Sprint([]harness.Turn{
		{Role: "user", Text: "Where do quokkas live?"}, {Role: "assistant", Text: "On Rottnest."}, {Role: "user", Text: "And wombats?"},
	}))
	harness.Equal(t, "model calls", len(model.Calls()), 2)

	harness.Equal(t, "another's report", counts(upload(bob, file)), "2 found: 2 imported, 0 updated, 0 unchanged, 0 skipped; 4 messages")
	harness.Equal(t, "another's chat", branch(bob, session(t, bob, title).Str("id")), "Where do quokkas live? | On Rottnest.")
}

func TestImportedChatsGetInsightsOnlyOnceContinued(t *testing.T) {
	t.Parallel()
	owner := harness.Start(t, harness.NewModel(t).Env()).Owner()
	upload(owner, list(gptChats(0, 2, 6)...)).OK()
	owner.Ask(session(t, owner, "Chat 0").Str("id"), "More")
	harness.Equal(t, "backlog", owner.Get("/api/chat/insights").OK().Str("backlog.[due,active,internal]"), "[0,1,1]")
}

func TestImportingAgainAddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	ann := harness.Start(t, harness.NewModel(t).Env()).Member()
	older := list(gptChat("a", "Grown", "1", "2"), gptChat("b", "Continued", "1", "2"), gptChat("c", "Deleted", "1"), gptChat("d", "Same", "1"))
	upload(ann, older).OK()
	grown, continued := session(t, ann, "Grown").Str("id"), session(t, ann, "Continued").Str("id")
	ann.Update("sessions", grown, fields{"title": "Renamed"}).OK()
	ann.Ask(continued, "here")
	ann.Delete("sessions", session(t, ann, "Deleted").Str("id")).OK()

	newer := list(gptChat("a", "Grown", "1", "2", "3", "4"), gptChat("b", "Continued", "1", "2", "there"), gptChat("c", "Deleted", "1"), gptChat("d", "Same", "1"))
	harness.Equal(t, "report", counts(upload(ann, newer)), "4 found: 1 imported, 2 updated, 1 unchanged, 0 skipped; 4 messages")
	harness.Equal(t, "report of the older", counts(upload(ann, older)), "4 found: 0 imported, 0 updated, 4 unchanged, 0 skipped; 0 messages")
	harness.Equal(t, "the grown chat", branch(ann, session(t, ann, "Renamed").Str("id")), "1 | 2 | 3 | 4")
	harness.Equal(t, "the continued chat", branch(ann, continued), "1 | 2 | here | You said: here")
	harness.Equal(t, "its branches", ann.Transcript(continued).Num("items.2.siblings.#"), 2)
}

// A field report, which the benchmark repeats at 500 MB.
func TestASplitZipWithOneBrokenChatTwice(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann := server.Member()
	broken := fields{"id": "bad", "title": "The bad one", "mapping": "oops"}
	file := zipped(
		"conversations-000.json", list(append([]any{broken}, gptChats(0, 10, 4)...)...),
		"conversations-001.json", list(gptChats(10, 2, 120)...),
		"shared_conversations.json", `[{"conversation_id": "chat-1", "title": "Chat 1"}]`,
		"user.json", `{"id": "u"}`, "chat.html", "<html>", "__MACOSX/._conversations-000.json", "\x00\x05")

	report := upload(ann, file)
	harness.Equal(t, "report", counts(report), "13 found: 12 imported, 0 updated, 0 unchanged, 1 skipped; 280 messages")
	harness.Equal(t, "the rest of it", report.Str("[apps,skipped,errors]"), `[["ChatGPT"],[{"title":"The bad one","id":"bad",`+
		`"file":"conversations-000.json","position":1,"reason":"its messages are missing: mapping is not an object"}],[]]`)
	harness.Equal(t, "second report", counts(upload(ann, file)), "13 found: 0 imported, 0 updated, 12 unchanged, 1 skipped; 0 messages")
	harness.Equal(t, "messages", ann.List("messages", "").Num("totalItems"), 280)
	harness.Equal(t, "a long branch", ann.Transcript(session(t, ann, "Chat 11").Str("id")).Num("items.#"), 120)
	left, _ := filepath.Glob(filepath.Join(server.Dir, ".pb_temp_to_delete", "*"))
	harness.Equal(t, "temporary files", len(left), 0)
}

func TestNestedZipsWithAttachments(t *testing.T) {
	t.Parallel()
	model := harness.NewModel(t)
	ann := harness.Start(t, model.Env()).Member()
	const kept, large, chats = "file_000000000000000000000001", "file_000000000000000000000002", "file_000000000000000000000003"
	chat := gptChat("c", "Pictures", "Look", "Nice", "")
	attach := func(key string, files ...fields) {
		chat["mapping"].(fields)[key].(fields)["message"].(fields)["metadata"] = fields{"attachments": files}
	}
	attach("m0", fields{"id": kept, "name": "../../Мой кот"}, fields{"id": large, "name": "film.mov"})
	attach("m2", fields{"id": "file_absent", "name": "gone.pdf"})

	report := upload(ann, zipped(
		"Conversations__1.zip", zipped("conversations.json", list(chat)),
		"Files__1.zip", zipped(kept+".dat", picture, large+".dat", strings.Repeat("x", 100<<20+1), chats+"-old.json", list(gptChats(0, 1, 1)...))))
	harness.Equal(t, "report", counts(report), "1 found: 1 imported, 0 updated, 0 unchanged, 0 skipped; 3 messages")
	harness.Equal(t, "files", report.Str("[files,missingFiles]"), "[1,2]")
	mentions(t, report.Str("warnings.0"), "film.mov", "Pictures", "100 MB")

	id := session(t, ann, "Pictures").Str("id")
	harness.Equal(t, "text", branch(ann, id), "Look | Nice | [Not imported: gone.pdf]")
	harness.Equal(t, "picture", download(ann, ann.Transcript(id).At("items.0")), picture)
	harness.Equal(t, "names", ann.Transcript(id).Str("items.0.data.[fileNames,attachments.#.name]"), `[["Мой кот.png"],["film.mov"]]`)
	ann.Ask(id, "Again")
	harness.Equal(t, "pictures that the model saw", len(model.AwaitCall("Again", 1).Turns[0].Images), 1)
}

func TestALaterImportBringsMissedAttachments(t *testing.T) {
	t.Parallel()
	ann := harness.Start(t).Member()
	const cat, dog, owl = "file_000000000000000000000001", "file_000000000000000000000002", "file_000000000000000000000003"
	chat := gptChat("c", "Pets", "", "Nice")
	chat["mapping"].(fields)["m0"].(fields)["message"].(fields)["metadata"] = fields{
		"attachments": []fields{{"id": cat, "name": "cat.png"}, {"id": dog, "name": "dog.png"}, {"id": owl, "name": "owl.png"}},
	}
	upload(ann, list(chat)).OK()
	id := session(t, ann, "Pets").Str("id")

	const all = `["",{"fileNames":["cat.png","dog.png","owl.png"]}]`
	const one = `["",{"attachments":[{"name":"cat.png"},{"name":"owl.png"}],"fileNames":["dog.png"]}]`
	for _, step := range []struct {
		files           []string
		report, message string
	}{
		{[]string{dog}, "[1,0,1]", one},
		{[]string{cat, owl}, "[0,1,0]", one},
		{[]string{cat, dog, owl}, "[1,0,2]", all},
		{[]string{cat, dog, owl}, "[0,1,0]", all},
		{nil, "[0,1,0]", all},
	} {
		entries := []string{"conversations.json", list(chat)}
		for _, file := range step.files {
			entries = append(entries, file+".dat", picture+file)
		}
		harness.Equal(t, "updated, unchanged and files", upload(ann, zipped(entries...)).OK().Str("[updated,unchanged,files]"), step.report)
		harness.Equal(t, "message", ann.Transcript(id).Str(`items.0.[content,data|@pretty:{"sortKeys":true}|@ugly]`), step.message)
	}
	harness.Equal(t, "picture", download(ann, ann.Transcript(id).At("items.0")), picture+cat)
	harness.Equal(t, "messages", session(t, ann, "Pets").Num("messageCount"), 2)
}

func TestAZipOfSeveralApps(t *testing.T) {
	t.Parallel()
	report := upload(harness.Start(t).Member(), zipped(
		`claude\conversations.json`, `[{"uuid": "1", "chat_messages": [{"sender": "human", "text": "A"}]}]`,
		"claude/users.json", `[{"uuid": "u", "full_name": "Ann"}]`,
		"Trip.JSON", `{"conversationId": "1", "messages": [{"isCreatedByUser": true, "text": "B"}]}`,
		"chat-export-1.json", `[{}, {"id": "1", "chat": {"history": {"messages": {"u": {"role": "user", "content": "C"}}}}}]`))
	harness.Equal(t, "report", counts(report), "4 found: 3 imported, 0 updated, 0 unchanged, 1 skipped; 3 messages")
	harness.Equal(t, "apps", report.Str("apps"), `["Claude","LibreChat","Open WebUI"]`)
}

func TestWhatCouldNotBeReadIsReported(t *testing.T) {
	t.Parallel()
	whole := list(gptChats(0, 3, 2)...)
	report := upload(harness.Start(t).Member(), zipped("conversations-000.json", whole[:len(whole)-3],
		"export_manifest.json", `{"logical_files": {"conversations.json": {"files": ["conversations-000.json", "conversations-001.json"]}}}`))
	harness.Equal(t, "report", counts(report), "3 found: 2 imported, 0 updated, 0 unchanged, 1 skipped; 4 messages")
	harness.Equal(t, "skipped", report.Str("skipped.0.title"), "Chat 2")
	mentions(t, report.Str("errors"), "conversations-000.json: it ends too early", "conversations-001.json: the export lists it", "in one zip")
}

func TestAnUploadMayBeLargerThanOtherRequests(t *testing.T) {
	t.Parallel()
	file := strings.Replace(list(gptChats(0, 2, 2)...), "},{", "},"+strings.Repeat(" ", 40<<20)+"{", 1)
	harness.Equal(t, "report", counts(upload(harness.Start(t).Member(), file)), "2 found: 2 imported, 0 updated, 0 unchanged, 0 skipped; 4 messages")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann := server.Member()
	good := zipped("conversations.json", list(gptChats(0, 1, 2)...))
	declaring := func(header zip.FileHeader) string {
		var file bytes.Buffer
		z := zip.NewWriter(&file)
		_, _ = z.CreateRaw(&header)
		_ = z.Close()
		return file.String()
	}
	deep := good
	for range 4 {
		deep = zipped("inner.zip", deep)
	}

	for name, c := range map[string]struct{ file, want string }{
		"Claude's manifest": {`{"version": "1.0", "data_files": [{"export_url": "https://example.com"}]}`, "download conversations-000.zip"},
		"a PDF":             {"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "it is not JSON, but a PDF file"},
		"a page":            {"<html><body>", `it is not JSON, but begins with "<html>`},
		"other JSON":        {`{"email": "ann@example.com"}`, "Import the zip that ChatGPT"},
		"a zip of others":   {zipped("users.json", "[]", "memories.json", "{}"), "Import the zip that ChatGPT"},
		"nothing":           {"", "is empty"},
		"half a zip":        {good[:len(good)/2], "damaged or incomplete"},
		"a password":        {declaring(zip.FileHeader{Name: "conversations.json", Flags: 1}), "password"},
		"a bomb":            {declaring(zip.FileHeader{Name: "conversations.json", UncompressedSize64: 5 << 30}), "unpacks to more than the limit"},
		"a nested bomb":     {declaring(zip.FileHeader{Name: "inner.zip", UncompressedSize64: 1 << 63}), "unpacks to more than the limit"},
		"zips in zips":      {deep, "nested deeper than the limit of 4"},
		"endless junk":      {"[" + strings.Repeat("0,", 60_000) + "0]", "given up after 50000"},
	} {
		t.Run(name, func(t *testing.T) {
			mentions(t, upload(ann.In(t), c.file).Want(http.StatusBadRequest).Str("message"), c.want)
			mentions(t, ann.In(t).Get(route).Str("error"), c.want)
		})
	}
	mentions(t, ann.Post(route, fields{"file": "x"}).Want(http.StatusBadRequest).Str("message"), "multipart")
	upload(server.Guest(), good).Want(http.StatusUnauthorized)
	upload(server.Superuser(), good).Want(http.StatusForbidden)
	harness.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 0)
}
