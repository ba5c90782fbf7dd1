package responses

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func referencesTo(response h.JSON) (references []any) {
	for _, id := range response.Strs("output.#.id") {
		references = append(references, h.Fields{"type": "item_reference", "id": id})
	}
	return references
}

func TestAHistoryThatIsSentWhole(t *testing.T) {
	w, _ := startLab(t)
	const earlier = `assistant: Saving.<lab__write> | tool: write: {"path":"b"} | assistant: All done. | user: `
	for name, sendBack := range map[string]func(h.JSON) []any{"items": outputOf, "references": referencesTo} {
		w.run("as "+name, func(t *testing.T, w *world) {
			w.model.Run(name, h.Reply{Reasoning: "A file.", Text: "Saving.", Tools: []h.ToolUse{write}}, done)
			input := []any{says("user", name)}
			first := w.ask("reasoning message mcp_approval_request", input)
			input = slices.Concat(input, sendBack(first), answer(first, true))
			second := w.ask("mcp_call message", input)
			input = slices.Concat(input, sendBack(second), []any{says("user", "Thanks")})

			third := w.ask("message", input)
			w.wantLastCall("Thanks", "user: "+name+" | "+earlier+"Thanks")
			if want(t, third, "chatkeep.session", first.Str("chatkeep.session")); w.messagesIn(third) != 4 {
				t.Errorf("the chat has %d messages, want 4", w.messagesIn(third))
			}

			input[0] = says("user", "Edited")
			if edited := w.ask("message", input); edited.Str("chatkeep.session") == first.Str("chatkeep.session") {
				t.Error("an edited history went on in the old chat")
			}
			w.wantLastCall("Thanks", "user: Edited | "+earlier+"Thanks")
			if name == "references" {
				wantRefusal(t, w.Member().In(t).Post(route, w.body(input)), "input[1].id")
			}
		})
	}
}

func TestStoredResponses(t *testing.T) {
	w := start(t)
	w.run("two responses can follow one", func(_ *testing.T, w *world) {
		root := w.ask("message", "Root")
		w.ask("message", "Left", after(root))
		w.ask("message", "Right", after(root))
		w.wantLastCall("Right", "user: Root | assistant: You said: Root | user: Right")
	})
	w.run("background", func(t *testing.T, w *world) {
		gate := h.NewGate(0)
		w.model.On("Later", h.Reply{Text: "Ready.", Gate: gate})
		created := w.ask("", "Later", background, h.Fields{"metadata": h.Fields{"ticket": "7"}})
		gate.Open()
		want(t, w.await(created.Str("id")), "status", "completed", "background", "true", "metadata.ticket", "7")
		found := w.key.Get("/api/chat/sessions?metadata.ticket=7").OK().JSON
		want(t, found, "items.#", "1", "items.0.id", created.Str("chatkeep.session"))
	})
	w.run("store false", func(t *testing.T, w *world) {
		response := w.ask("message", "Forget", h.Fields{"store": false})
		want(t, response, "store", "false")
		w.key.Get(route + "/" + response.Str("id")).Want(http.StatusNotFound)
		refusal := w.post("More", after(response))
		wantRefusal(t, refusal, "previous_response_id")
		want(t, refusal.JSON, "error.code", "previous_response_not_found")
	})
	w.run("someone else's", func(t *testing.T, w *world) {
		mine := w.ask("message", "Mine")
		path, bob, admin := route+"/"+mine.Str("id"), w.Member().In(t), w.Admin().In(t)
		for _, request := range []string{"GET ", "GET ?stream=true", "GET /input_items", "POST /cancel", "DELETE "} {
			method, rest, _ := strings.Cut(request, " ")
			want(t, bob.Do(method, path+rest, nil).Want(http.StatusNotFound).JSON, "error.code", "not_found")
			admin.Do(method, path+rest, nil).Want(http.StatusNotFound)
			w.Guest().In(t).Do(method, path+rest, nil).Want(http.StatusUnauthorized)
		}
		wantRefusal(t, bob.Post(route, w.body("Yours", after(mine))), "previous_response_id")
		wantRefusal(t, admin.Post(route, w.body("Yours", after(mine))), "previous_response_id")
		wantSame(t, "the response for its owner's login", w.ann.Get(path).OK().JSON, mine)
	})
	w.run("delete", func(t *testing.T, w *world) {
		first := w.ask("message", "Stays")
		second := w.ask("message", "Goes", after(first))
		remove := func(response h.JSON) h.Response {
			return w.key.Do(http.MethodDelete, route+"/"+response.Str("id"), nil)
		}
		want(t, remove(second).OK().JSON, "id", second.Str("id"), "deleted", "true")
		remove(second).Want(http.StatusNotFound)
		wantSame(t, "the response before", w.await(first.Str("id")), first)
		if n := w.messagesIn(first); n != 2 {
			t.Errorf("the chat has %d messages, want 2", n)
		}
		remove(first).OK()
		w.ann.View("sessions", first.Str("chatkeep.session")).Want(http.StatusNotFound)
		h.Eventually(t, "the rows to go", func() (gone bool) {
			query := `SELECT count(*) = 0 FROM responses WHERE 'resp_' || id IN (?, ?)`
			return w.DB("data.db").QueryRow(query, first.Str("id"), second.Str("id")).Scan(&gone) == nil && gone
		})
	})
	w.run("input items", testInputItems)
}

func testInputItems(t *testing.T, w *world) {
	image := "data:image/png;base64," + picture(t)
	file := "data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte("The key is under the mat."))
	first := w.ask("message", []any{
		says("developer", "Be kind."),
		says("user", "Weather?"),
		h.Fields{"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"},
		h.Fields{"type": "function_call_output", "call_id": "c1", "output": "Rain"},
		says("user", []any{
			h.Fields{"type": "input_text", "text": "See"},
			h.Fields{"type": "input_image", "image_url": image},
			h.Fields{"type": "input_file", "filename": "note.txt", "file_data": file},
		}),
	})
	if calls := w.model.Calls(); !strings.Contains(calls[len(calls)-1].Raw, "under the mat") {
		t.Errorf("the model did not get the file: %s", calls[len(calls)-1].Raw)
	}
	path := route + "/" + w.ask("message", "Last", after(first)).Str("id") + "/input_items?"
	all := w.key.Get(path + "order=asc&include[]=message.input_image.image_url").OK().JSON
	want(t, all, "data.#", "7", "has_more", "false", "data.0.role", "system",
		"data.2.call_id", "c1", "data.3.output", "Rain",
		"data.4.content.1.image_url", image, "data.4.content.2.filename", "note.txt",
		"data.5.id", first.Str("output.0.id"), "data.6.content.0.text", "Last")

	ids := all.Strs("data.#.id")
	for _, order := range []string{"asc", "desc"} {
		page := w.key.Get(path + "limit=2&order=" + order).OK()
		paged := page.Strs("data.#.id")
		for page.Get("has_more").Bool() {
			page = w.key.Get(path + "limit=2&order=" + order + "&after=" + page.Str("last_id")).OK()
			paged = append(paged, page.Strs("data.#.id")...)
		}
		if !slices.Equal(paged, ids) {
			t.Errorf("the pages in order %s have %v, want %v", order, paged, ids)
		}
		slices.Reverse(ids)
	}
	for _, query := range []string{"limit=0", "after=msg_x_0", "order=up", "page=2"} {
		param, _, _ := strings.Cut(query, "=")
		wantRefusal(t, w.key.Get(path+query), param)
	}
}
