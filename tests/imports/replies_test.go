package imports_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const (
	promptID   = "prompt000000001"
	documentID = "document0000001"
)

// researchZip is an export with a library, an attached document, and a reply that has sources and tool calls.
func researchZip() string {
	chat, _ := json.Marshal(fields{
		"format": "chatkeep", "version": 1,
		"session": fields{"id": "session00000001", "title": "Tides", "workspace": fields{"name": "Harbour"}},
		"messages": []fields{
			{"id": promptID, "role": "user", "content": "When?", "files": []fields{
				{"name": "Log é.csv", "path": "files/" + promptID + "/log.csv"},
			}},
			{
				"id": "reply0000000001", "parent": promptID, "role": "assistant", "status": "completed",
				"content": "Looking 🔎\n\n**注意：**noon[1], as planned [2][3][4].", "finishReason": "content_filter",
				"sources": []fields{
					{"title": "Tide tables", "url": "https://example.org/tides"},
					{"title": "plan.txt", "text": "PASSAGE", "document": documentID, "page": 2},
					{"title": "Log é.csv", "message": promptID, "file": "Log é.csv"},
					{"title": harness.Hostile, "url": "javascript:alert(1)", "document": "someoneelses001"},
				},
				"toolCalls": []fields{
					{
						"step": 1, "offset": 9, "server": "web", "name": "search", "arguments": fields{"q": "ARGUMENT"},
						"status": "done", "result": "RESULT " + harness.Hostile,
						"files": []fields{{"name": "Chart 1.png", "path": "files/call00000000001/chart.png"}},
					},
					{"step": 1, "offset": 9, "server": "mail", "name": "send", "status": "pending"},
					{"step": 2, "offset": 9999, "server": "mail", "name": "send", "status": "started", "remembered": true},
				},
			},
		},
	})
	library := `{"format": "chatkeep-documents", "version": 1, "documents": [
		{"id": "` + documentID + `", "name": "plan.txt", "workspace": {"name": "Harbour"}, "path": "files/` + documentID + `/plan.txt"},
		{"id": "document0000002", "name": "lost.pdf", "workspace": {"name": "Harbour"}}]}`
	return zipped(
		"chats/a/chat.json", string(chat),
		"chats/a/files/"+promptID+"/log.csv", strings.Repeat("day,height\n", 150_000),
		"chats/a/files/call00000000001/chart.png", picture,
		"documents/documents.json", library,
		"documents/files/"+documentID+"/plan.txt", "Sail at noon.",
	)
}

func omits(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%.80q has %q", text, word)
		}
	}
}

func TestToolCallsSourcesAndDocumentsMoveBetweenUsers(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob := server.Member(), server.Member()
	report := upload(ann, researchZip()).OK()
	harness.Equal(t, "added", report.Str("[documents,files,missingFiles]"), "[1,2,0]")
	mentions(t, report.Str("warnings"), "lost.pdf")

	file := ann.Get("/api/chat/export").OK().Body
	harness.Equal(t, "moved", upload(bob, file).OK().Str("[documents,files,warnings]"), "[1,2,[]]")
	harness.Equal(t, "a repeat", upload(bob, file).OK().Str("[documents,files,unchanged]"), "[0,0,1]")

	items := bob.Transcript(session(t, bob, "Tides").Str("id"))
	prompt, reply := items.At("items.0"), items.At("items.1")
	harness.Equal(t, "the attachment's size", len(download(bob, prompt)), 1_650_000)
	harness.Equal(t, "cited documents", reply.Str("sources.#.document"), `["`+bob.List("documents", "").Str("items.0.id")+`"]`)
	harness.Equal(t, "the cited file", reply.Str("sources.2.message")+reply.Str("sources.2.file"), prompt.Str("id")+prompt.Str("files.0"))

	exported := bob.Get("/api/chat/sessions/" + reply.Str("session") + "/export").OK().At("messages.1")
	harness.Equal(t, "calls", exported.Str("toolCalls.#.[step,offset,status]"), `[[1,9,"done"],[1,9,"denied"],[2,48,"unknown"]]`)
	harness.Equal(t, "a call", exported.Str("toolCalls.0.[arguments.q,files.0.name]"), `["ARGUMENT","Chart 1.png"]`)
	harness.Equal(t, "remembered calls", bob.List("tool_calls", "remembered = true").Num("totalItems"), 0)
	denied := bob.List("tool_calls", `status = "denied"`).Str("items.0.id")
	bob.Post("/api/chat/tool-calls/"+denied+"/decision", fields{"approve": true}).Want(http.StatusConflict)
}

func TestWhoSeesWhatOfAReplysCallsAndSources(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann := server.Member()
	upload(ann, researchZip()).OK()
	chat := "/api/chat/sessions/" + session(t, ann, "Tides").Str("id")
	export := func(format string) string { return ann.Get(chat + "/export?format=" + format).OK().Body }

	for _, text := range []string{export("markdown"), harness.InertText(t, export("html"))} {
		for _, next := range []string{"Looking 🔎", "web/search", "ARGUMENT", "RESULT", "Denied", "noon", "PASSAGE", "Filtered"} {
			mentions(t, text, next)
			_, text, _ = strings.Cut(text, next)
		}
	}
	mentions(t, export("csv"), "[1] Tide tables · https://example.org/tides", "[2] plan.txt, page 2", "Filtered")

	fetch := func(url string) string { return ann.Get(strings.TrimPrefix(url, server.URL)).OK().Body }
	page := fetch(ann.Post(chat+"/shares", fields{}).OK().Str("url"))
	var feed struct {
		Items []struct {
			HTML string `json:"content_html"`
		}
	}
	body := fetch(ann.Post("/api/chat/feeds", fields{"name": "All"}).OK().Str("urls.json"))
	if err := json.Unmarshal([]byte(body), &feed); err != nil {
		t.Fatal(err)
	}
	for _, public := range []string{page, feed.Items[0].HTML} {
		harness.InertText(t, public)
		mentions(t, public, "<strong>注意：</strong>", "plan.txt, page 2",
			`noon<a href="https://example.org/tides" rel="noreferrer nofollow">[1]</a>`)
		omits(t, public, "PASSAGE", "ARGUMENT", "RESULT", "search", `href="javascript`,
			ann.List("documents", "").Str("items.0.id"))
	}
}

func TestTheReportNamesWhatWasLeftOutOrAssumed(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann := server.Member()
	chats := `[{"uuid": "c", "name": "B` + "\xfc" + `cher", "chat_messages": [{"sender": "assistant", "content": [
		{"type": "tool_use", "name": "web_search"},
		{"type": "text", "text": "Wet.", "citations": [{"details": {"url": "https://example.org/rain"}}]}]}]}]`
	report := upload(ann, zipped("conversations.json", chats, "projects.json", `[{"name": "Garden"}]`, "memories.json", "[]")).OK()

	harness.Equal(t, "warnings", strings.Join(report.Strs("warnings"), "\n"),
		"tool calls (1, in the chat \"Bücher\")\nthe file \"projects.json\", which holds no chats of a known kind")
	mentions(t, report.Str("notes.0"), "conversations.json", "windows-1252")
	reply := ann.Transcript(session(t, ann, "Bücher").Str("id")).At("items.0")
	harness.Equal(t, "the reply", reply.Str("[content,sources.0.url]"), `["Wet. [1]","https://example.org/rain"]`)
}
