package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func sendPhoto(user *h.Client) h.Sent {
	message := user.Create("messages", h.Form{
		Fields: map[string]string{"content": "Look"},
		Files:  []h.File{{Field: "files", Name: "dot.gif", Data: []byte("GIF89a")}},
	}).OK()
	return h.Sent{Session: message.Str("session"), Message: message.Str("id"), Task: message.Str("task")}
}

func lastCall(model *h.Model) *h.Call {
	calls := model.Calls()
	return calls[len(calls)-1]
}

// leftOut lists a reply's omissions, each as its reason, message and files.
func leftOut(user *h.Client, task string) (all []string) {
	for _, omitted := range user.View("messages", task).OK().Get("leftOut").Array() {
		all = append(all, omitted.Get("reason").Str+" "+omitted.Get("message").Str+omitted.Get("files").Raw)
	}
	return all
}

func TestPhotoStaysAfterAFailureThatItDidNotCause(t *testing.T) {
	_, model, ann := startChat(t)
	for _, status := range []int{401, 400} {
		model.On("Look", h.Reply{Status: status, Error: "Wrong key"})
		photo := sendPhoto(ann)
		wantReply(t, ann, photo.Task, "failed", "")
		next := ann.Ask(photo.Session, "And now?")
		h.Equal(t, "images", len(lastCall(model).Turns[0].Images), 1)
		h.Equal(t, "left out", leftOut(ann, next.Task), nil)
	}
}

func TestReplySaysWhichPhotoWasRefused(t *testing.T) {
	for _, words := range []string{"This model takes no images", "content must be a string"} {
		t.Run(words, func(t *testing.T) {
			server, model, ann := startChat(t)
			model.Otherwise(func(c *h.Call) h.Reply {
				if len(c.Turns[0].Images) > 0 && c.Str("model") == h.ModelName {
					return h.Reply{Status: 400, Error: words}
				}
				return h.Reply{Text: "Fine"}
			})
			photo := sendPhoto(ann)
			wantReply(t, ann, photo.Task, "failed", "")
			next := ann.Ask(photo.Session, "And now?")
			h.Equal(t, "left out", leftOut(ann, next.Task), []string{"images_refused " + photo.Message + `["dot.gif"]`})

			owner := server.Owner()
			provider := owner.List("providers", "").Str("items.0.id")
			seeing := owner.Create("agents", h.Fields{"provider": provider, "model": "seeing"}).OK().Str("id")
			ann.Update("sessions", photo.Session, h.Fields{"agent": seeing}).OK()
			h.Equal(t, "left out by an agent that sees", leftOut(ann, ann.Ask(photo.Session, "And you?").Task), nil)
			h.Equal(t, "images", len(lastCall(model).Turns[0].Images), 1)
		})
	}
}

func TestReplySaysWhichFileWasMissing(t *testing.T) {
	server, _, ann := startChat(t)
	photo := sendPhoto(ann)
	ann.Wait(photo.Task)
	if err := os.RemoveAll(filepath.Join(server.Dir, "storage")); err != nil {
		t.Fatal(err)
	}
	next := ann.Ask(photo.Session, "And now?")
	h.Equal(t, "left out", leftOut(ann, next.Task), []string{"files_missing " + photo.Message + `["dot.gif"]`})
}

// limitContext has the model count the cap on a reply as part of the request, as vLLM does.
func limitContext(model *h.Model, tokens int) {
	model.Otherwise(func(c *h.Call) h.Reply {
		prompt, reply := len(strings.Join(textsOf(c), ""))/4, c.Num("max_tokens")
		if prompt+reply <= tokens {
			return h.Reply{Text: "Noted."}
		}
		const words = "The maximum context length is %d tokens. You requested %d in the messages, %d in the completion."
		return h.Reply{Status: 400, Error: fmt.Sprintf(words, tokens, prompt, reply)}
	})
}

func TestTooLargeMaxTokensCostsNoMessage(t *testing.T) {
	for name, agent := range map[string]h.Fields{
		"field": {"maxTokens": 100_000}, "option": {"options": h.Fields{"max_tokens": 100_000}},
	} {
		t.Run(name, func(t *testing.T) {
			server, model, ann := startChat(t)
			changeAgent(server, agent)
			limitContext(model, 4096)
			second := ann.Ask(ann.Ask("", "First").Session, "Second")
			h.Equal(t, "request", textsOf(lastCall(model)), []string{"First", "Noted.", "Second"})
			h.Equal(t, "left out", ann.View("messages", second.Task).Get("leftOut").Value(),
				any([]any{map[string]any{"reason": "max_tokens", "maxTokens": 3125.0}}))

			limitContext(model, 100) // not even the least cap fits
			third := wantReply(t, ann, ann.Send(second.Session, "Third").Task, "failed", "")
			wantMention(t, third.Str("error"), "maxTokens")
			h.Equal(t, "finish reason", third.Str("finishReason"), "")
		})
	}
}

func TestMessageThatWasTooLongComesBackWhenThereIsRoom(t *testing.T) {
	for _, sizeIsKnown := range []bool{false, true} {
		t.Run(fmt.Sprint("size known: ", sizeIsKnown), func(t *testing.T) {
			server, model, ann := startChat(t)
			setContext := func(tokens int) {
				limitContext(model, tokens)
				if sizeIsKnown {
					changeAgent(server, h.Fields{"contextSize": tokens})
				}
			}
			setContext(4000)
			session, text := ann.Ask("", "First").Session, strings.Repeat("paste ", 5000)
			paste := ann.Send(session, text)
			h.Equal(t, "finish reason", wantReply(t, ann, paste.Task, "failed", "").Str("finishReason"), "context_overflow")

			h.Equal(t, "left out", leftOut(ann, ann.Ask(session, "Next").Task), []string{"too_long " + paste.Message})
			h.Equal(t, "request", textsOf(lastCall(model)), []string{"First", "Noted.", "Next"})

			setContext(100_000)
			h.Equal(t, "left out with room", leftOut(ann, ann.Ask(session, "Again").Task), nil)
			h.Equal(t, "the paste is sent", slices.Contains(textsOf(lastCall(model)), text), true)
		})
	}
}
