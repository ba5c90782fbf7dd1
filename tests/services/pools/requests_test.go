//go:build services

package pools

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestARequestWith20MBOfImages(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	form, size := h.Form{Fields: map[string]string{"content": "Look"}}, 0
	var want []string
	for size < 20<<20 {
		noise := image.NewNRGBA(image.Rect(0, 0, 1160, 1160))
		_, _ = rand.Read(noise.Pix)
		var file bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, noise); err != nil {
			t.Fatal(err)
		}
		form.Files = append(form.Files, h.File{Field: "files", Name: fmt.Sprint(size, ".png"), Data: file.Bytes()})
		want, size = append(want, base64.StdEncoding.EncodeToString(file.Bytes())), size+file.Len()
	}
	gate := h.NewGate(1)
	s.model.On("Look", h.Reply{Text: "All noise", Gate: gate})
	task := s.ann.Create("messages", form).OK().Str("task")
	s.ann.Stream(task).UntilText("All")
	s.server.Kill()
	gate.Open()
	s.server.Start()

	s.want(task, "All noise", 0)
	if got := s.model.AwaitCall("Look", 1).Turns[0].Images; !slices.Equal(got, want) {
		t.Errorf("the model got %d images that are not the %d sent", len(got), len(want))
	}
	s.wantCalls(task, "Look", 1, 0)
	s.nats.AwaitEmpty()
}

func TestEveryKindOfCallGoesThroughThePoolAndNoKeyDoes(t *testing.T) {
	s := newSetUp(t, h.Env{"CHATKEEP_TITLES": "model"})
	llamaCpp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/props":
			_, _ = io.WriteString(w, `{"default_generation_settings":{"n_ctx":600}}`)
		case "/v1/embeddings":
			_, _ = io.WriteString(w, `{"data":[{"embedding":[0.5,0.25]}],"usage":{"prompt_tokens":7}}`)
		default:
			s.model.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(llamaCpp.Close)
	relay := h.NewRelay(t, s.nats.Address)
	h.StartWorker(t, relay.Address, llamaCpp.URL+"/v1", 1)
	s.server.AwaitWorkers(1)
	owner, unused := s.server.Owner(), h.NewModel(t)
	owner.Update("providers", s.provider, h.Fields{"preset": "llamacpp", "url": unused.URL, "key": "key-of-the-server"}).OK()

	if check := owner.Post("/api/chat/providers/check", h.Fields{"id": s.provider}).OK(); check.Str("models.0.id") != h.ModelName {
		t.Errorf("the check gave %s", check.Body)
	}
	owner.Do(http.MethodPatch, "/api/chat/documents/embedding", h.Fields{"provider": s.provider, "model": "vectors"}).OK()

	long := h.Words(400)
	s.model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "A fine title"} })
	s.model.On("Count", h.Reply{Text: long, Fault: h.Cut, After: 5}, h.Reply{Text: long})
	sent := s.ann.Ask("", "Count")
	second := s.model.AwaitCall("Count", 2)
	if last := second.Turns[len(second.Turns)-1]; last.Role != "assistant" || second.Header.Get("Authorization") != "Bearer "+h.WorkerKey {
		t.Errorf("the model was not prefilled under the worker's key: %v %s", second.Header, second.Raw)
	}
	h.Eventually(t, "the title", func() bool { return s.ann.View("sessions", sent.Session).Str("title") == "A fine title" })
	s.ann.Ask(sent.Session, "Again")
	if turns := s.model.AwaitCall("Again", 1).Turns; len(turns) != 1 {
		t.Errorf("a context of 600 tokens was sent %d turns", len(turns))
	}

	passed := relay.Passed()
	if !strings.Contains(passed, "Again") || strings.Contains(passed, "key-of-the") || strings.Contains(passed, unused.URL) {
		t.Error("a key or the provider's URL went through NATS, or the chat did not")
	}
	if len(unused.Calls()) > 0 {
		t.Error("the provider's own URL was called")
	}
	s.nats.AwaitEmpty()
}

func TestAStepsThoughtsGoBackThroughAnotherWorker(t *testing.T) {
	s := newSetUp(t)
	first, elsewhere := s.startWorker(), h.NewModel(t)
	s.server.AddTools(h.NewToolServer(t), "never")
	gate, read := h.NewGate(1), []h.ToolUse{{Name: "lab__read", Arguments: `{"text":"a page"}`}}
	s.model.Run("Look", h.Reply{Text: "I look", Reasoning: "First thought", Tools: read, Gate: gate})
	elsewhere.On("Look", h.Reply{Text: "Done"})
	task := s.begin("Look", "I")
	first.Signal(syscall.SIGTERM)
	s.server.AwaitWorkers(0)
	h.StartWorker(t, s.nats.Address, elsewhere.URL, 1)
	gate.Open()

	s.want(task, "I look\n\nDone", 0)
	if second := elsewhere.AwaitCall("Look", 1); !strings.Contains(second.Raw, `"reasoning_content":"First thought"`) {
		t.Errorf("the second step was sent %s", second.Raw)
	}
}

func TestAChatThatOnlyGetsA500ForItsLengthIsShortened(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	s.model.On("First", h.Reply{Text: h.Words(400)})
	session := s.ann.Ask("", "First").Session
	s.model.Otherwise(func(call *h.Call) h.Reply {
		if len(call.Turns) > 1 {
			return h.Reply{Status: http.StatusInternalServerError, Error: "No"}
		}
		return h.Reply{Text: "It fits"}
	})
	s.want(s.ann.Send(session, "Again").Task, "It fits", 0)
	s.nats.AwaitEmpty()
}
