package tests

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestContextHoldsInstructionsAndTheUsersID(t *testing.T) {
	for api, userField := range map[string]string{"openai": "user", "anthropic": "metadata.user_id"} {
		t.Run(api, func(t *testing.T) {
			server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_API": api})
			boot := ann.Get("/api/chat/boot").OK()
			server.Owner().Update("agents", boot.Str("agents.0.id"), h.Fields{
				"instructions": "Be brief.", "maxTokens": 77, "options": h.Fields{"top_p": 0.5},
			}).OK()
			ann.Update("workspaces", boot.Str("workspace.id"), h.Fields{"instructions": "I write Go."}).OK()

			ann.Ask("", "Hello")
			call := model.AwaitCall("Hello", 1)
			h.Equal(t, "request", []string{call.System, call.Str(userField), call.Str("model"), call.Str("max_tokens"), call.Str("top_p")},
				[]string{"Be brief.\n\nI write Go.", ann.ID, h.ModelName, "77", "0.5"})
		})
	}
}

func TestLongChatOutgrowsTheContext(t *testing.T) {
	const limit = 16_000 // bytes of text, about 4,000 tokens
	for name, env := range map[string]h.Env{"the model refuses": nil, "the agent has a size": {"CHATKEEP_MODEL_CONTEXT": "4000"}} {
		t.Run(name, func(t *testing.T) {
			_, model, ann := startChat(t, env)
			model.Otherwise(func(c *h.Call) h.Reply {
				if len(strings.Join(textsOf(c), "")) <= limit {
					return h.Reply{Text: "Noted."}
				}
				if env != nil {
					t.Error("a request past the agent's context size was sent") // Ollama would cut it silently
				}
				return h.Reply{Status: 400, Error: "This model's maximum context length is 4096 tokens."}
			})

			var last h.Sent
			for i := range 60 {
				last = ann.Ask(last.Session, fmt.Sprint("Turn ", i, strings.Repeat(" and so on", 60)))
			}
			calls := model.Calls()
			seen := calls[len(calls)-1].Turns
			start := ann.View("messages", ann.View("messages", last.Task).Str("contextStart")).OK()
			h.Equal(t, "oldest message that the model saw", seen[0].Text, start.Str("content"))
			if len(seen) < 20 {
				t.Errorf("the model saw only %d messages", len(seen))
			}

			huge := strings.Repeat("paste ", 20_000)
			if got := wantReply(t, ann, ann.Send(last.Session, huge).Task, "failed", "").Str("error"); !strings.Contains(got, "too long") {
				t.Errorf("the paste's error is %q", got)
			}
			ann.Ask(last.Session, "Never mind")
			calls = model.CallsFor("Never mind")
			if seen := calls[len(calls)-1].Turns; len(seen) < 20 {
				t.Errorf("after the paste the model saw only %d messages", len(seen))
			}
			history := ann.Transcript(last.Session).Strs("items.#.content")
			h.Equal(t, "messages", len(history), 124)
			h.Equal(t, "the paste", history[120], huge)
		})
	}
}

func TestAttachmentsReachTheModel(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	for _, api := range []string{"openai", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_API": api})
			message := ann.Create("messages", h.Form{Fields: map[string]string{"content": "Look"}, Files: []h.File{
				{Field: "files", Name: "dot.png", Data: picture.Bytes()},
				{Field: "files", Name: "notes.txt", Data: []byte("\xff\xfec\x00a\x00f\x00\xe9\x00")}, // as Notepad's "Unicode"
			}}).OK()
			ann.Ask(message.Str("session"), "And now?")
			for _, call := range model.Calls() {
				h.Equal(t, "images", call.Turns[0].Images, []string{base64.StdEncoding.EncodeToString(picture.Bytes())})
				if text := call.Turns[0].Text; !strings.Contains(text, "notes.txt") || !strings.Contains(text, "\ncafé\n") {
					t.Errorf("the model got %q", text)
				}
			}

			file := "/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token="
			fetch := func(c *h.Client) h.Response { return c.Get(file + c.Post("/api/files/token", nil).Str("token")) }
			h.Equal(t, "download", fetch(ann).OK().Body, picture.String())
			fetch(server.Member()).Want(404)
			fetch(server.Guest()).Want(404)
		})
	}
}

func TestChatGoesOnWithoutAnImageThatFailed(t *testing.T) {
	// llama.cpp answers an image with 500 when its model cannot see.
	for _, status := range []int{400, 500} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			_, model, ann := startChat(t)
			model.Otherwise(func(call *h.Call) h.Reply {
				if len(call.Turns[0].Images) > 0 {
					return h.Reply{Status: status, Error: "no images here"}
				}
				return h.Reply{Text: "Fine"}
			})
			message := ann.Create("messages", h.Form{Files: []h.File{
				{Field: "files", Name: "dot.gif", Data: []byte("GIF89a")}, {Field: "files", Name: "notes.txt", Data: []byte("the notes")},
			}}).OK()
			wantReply(t, ann, message.Str("task"), "failed", "")

			ann.Ask(message.Str("session"), "And now?")
			if text := model.AwaitCall("And now?", 1).Turns[0].Text; !strings.Contains(text, "the notes") || !strings.Contains(text, "left out: 1") {
				t.Errorf("the model got %q", text)
			}
		})
	}
}

func TestChatWithImagesGoesOnWithAModelThatCannotSee(t *testing.T) {
	for status, words := range map[int]string{
		400: "some-model is not a multimodal model",
		404: "No endpoints found that support image input",
		500: "image input is not supported",
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			_, model, ann := startChat(t)
			picture := []h.File{{Field: "files", Name: "dot.gif", Data: []byte("GIF89a")}}
			model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "A dot"} })
			first := ann.Create("messages", h.Form{Files: picture}).OK()
			wantReply(t, ann, first.Str("task"), "completed", "A dot")

			model.Otherwise(func(call *h.Call) h.Reply {
				if slices.ContainsFunc(call.Turns, func(turn h.Turn) bool { return len(turn.Images) > 0 }) {
					return h.Reply{Status: status, Error: words}
				}
				return h.Reply{Text: "Fine"}
			})
			ann.Ask(first.Str("session"), "And now?")
			if text := model.AwaitCall("And now?", 2).Turns[0].Text; !strings.Contains(text, "left out: 1") {
				t.Errorf("the model got %q", text)
			}

			// An answer that passed over the prompt's own image would mislead.
			again := ann.Create("messages", h.Form{Fields: map[string]string{"session": first.Str("session")}, Files: picture}).OK()
			wantReply(t, ann, again.Str("task"), "failed", "")
		})
	}
}

func TestChatGoesOnWithoutAFileThatWasLost(t *testing.T) {
	server, model, ann := startChat(t)
	message := ann.Attach("", "Look", "notes.txt", "the notes")
	ann.Wait(message.Str("task"))
	if err := os.RemoveAll(filepath.Join(server.Dir, "storage")); err != nil { // as after restoring the database alone
		t.Fatal(err)
	}
	ann.Ask(message.Str("session"), "And now?")
	h.Equal(t, "the first message", model.AwaitCall("And now?", 1).Turns[0].Text, "Look\n\n[files left out: 1]")
}

func TestUnusableAttachmentIsRefusedByName(t *testing.T) {
	_, _, ann := startChat(t)
	for name, data := range map[string][]byte{
		"program.exe": []byte("MZ\x00\x00"), "huge.gif": bytes.Repeat([]byte("GIF89a"), 10<<20/6+1),
	} {
		res := ann.Create("messages", h.Form{Files: []h.File{{Field: "files", Name: name, Data: data}}}).Want(400)
		if !strings.Contains(res.Body, name) {
			t.Errorf("the refusal does not name %s: %s", name, res.Body)
		}
	}
	h.Equal(t, "chats", ann.List("sessions", "").Num("totalItems"), 0)
}

func TestTitles(t *testing.T) {
	_, model, ann := startChat(t, h.Env{"CHATKEEP_TITLES": ""})
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Reasoning: "Hm", Text: "\"Baking bread\"\n"} })
	for _, prompt := range []string{"Given", "Again"} {
		model.On(prompt, h.Reply{Text: "Yes"})
	}
	title := func(session string) string { return ann.View("sessions", session).Str("title") }

	given := ann.Ask(ann.Create("sessions", h.Fields{"title": "Mine"}).OK().Str("id"), "Given")
	renamed := holdReply(model, ann, "", "Renamed")
	ann.Update("sessions", renamed.Session, h.Fields{"title": "Also mine"}).OK()
	renamed.gate.Open()
	ann.Wait(renamed.Task)

	held := holdReply(model, ann, "", "How do I\nbake bread?")
	h.Equal(t, "title at first", title(held.Session), "How do I bake bread?")
	held.gate.Open()
	h.Eventually(t, "the model's title", func() bool { return title(held.Session) == "Baking bread" })
	ann.Ask(held.Session, "Again")

	h.Equal(t, "titles", []string{title(given.Session), title(renamed.Session)}, []string{"Mine", "Also mine"})
	h.Equal(t, "four replies and one title", len(model.Calls()), 5)
}

func TestAChatIsChargedForOneTitle(t *testing.T) {
	_, model, ann := startChat(t, h.Env{"CHATKEEP_TITLES": ""})
	gate := h.NewGate(0)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Bread", Gate: gate} })
	for _, prompt := range []string{"First", "Second", "Third"} {
		model.On(prompt, h.Reply{Text: "Yes"})
	}
	session := ann.Ask("", "First").Session
	ann.Ask(session, "Second")
	ann.Ask(session, "Third")
	gate.Open()
	h.Eventually(t, "the model's title", func() bool { return ann.View("sessions", session).Str("title") == "Bread" })
	h.Equal(t, "three replies and one title", len(model.Calls()), 4)
}

func TestTaskKeepsTheModelThatItWasCreatedFor(t *testing.T) {
	server, model, ann := startChat(t)
	held := holdReply(model, ann, "", "First")
	ann.Send(held.Session, "Queued")
	server.Kill()
	server.Env["CHATKEEP_MODEL"] = "newer"
	held.gate.Open()
	server.Start()
	ann.Ask(held.Session, "Later")
	h.Equal(t, "models", []string{model.AwaitCall("First", 2).Str("model"), model.AwaitCall("Queued", 1).Str("model"), model.AwaitCall("Later", 1).Str("model")},
		[]string{h.ModelName, h.ModelName, "newer"})
}
