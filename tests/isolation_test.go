package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func textEvent(text string) string {
	return fmt.Sprintf("data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text)
}

// startWithRawModel is startChat for a model that the stand-in is too well-behaved to play.
func startWithRawModel(t *testing.T, answer http.HandlerFunc, env h.Env) *h.Client {
	routes := http.NewServeMux()
	routes.Handle("POST /chat/completions", answer)
	model := httptest.NewServer(routes)
	t.Cleanup(model.Close)
	_, _, ann := startChat(t, h.Env{"CHATKEEP_MODEL_URL": model.URL}, env)
	return ann
}

func TestPrefillKeepsAContinuationThatBeginsAlike(t *testing.T) {
	var calls atomic.Int32
	ann := startWithRawModel(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			_, _ = io.WriteString(w, textEvent("1"))
			return
		}
		_, _ = io.WriteString(w, textEvent("10 apples")+`data: {"choices":[{"finish_reason":"stop"}]}`)
	}, h.Env{"CHATKEEP_MODEL_CONTINUE": "prefill"})
	wantReply(t, ann, ann.Send("", "How many?").Task, "completed", "110 apples")
}

func TestEndlessModelOutputEndsAtALimit(t *testing.T) {
	for name, c := range map[string]struct {
		opening, filler, status string
		size                    int
	}{
		"an 18 MB event":   {textEvent("Hi") + textEvent(strings.Repeat("a", 18<<20)), ":\n", "failed", 2},
		"a 6 MB event":     {textEvent(strings.Repeat("é", 3<<20)), ":\n", "completed", 4 << 20},
		"data lines":       {"", "data: and so on\n", "failed", 0},
		"leading newlines": {"", textEvent(strings.Repeat("\n", 100)), "completed", 4 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			ann := startWithRawModel(t, func(w http.ResponseWriter, _ *http.Request) {
				filler := strings.Repeat(c.filler, 100)
				for _, err := io.WriteString(w, c.opening); err == nil; {
					_, err = io.WriteString(w, filler)
				}
			}, nil)
			end := ann.Wait(ann.Send("", "Go").Task)
			h.Equal(t, "status and size", []any{end.Str("status"), len(end.Str("response"))}, []any{c.status, c.size})
		})
	}
}

func TestReplyThatTheDatabaseRefusesEnds(t *testing.T) {
	for condition, keepsText := range map[string]bool{"NEW.status = 'completed'": true, "NEW.role = 'assistant'": false} {
		t.Run(condition, func(t *testing.T) {
			server, model, ann := startChat(t)
			held := holdReply(model, ann, "", "Write")
			db := server.DB("data.db")
			execSQL(t, db, "CREATE TRIGGER refuse BEFORE INSERT ON messages WHEN "+condition+
				" BEGIN SELECT RAISE(ABORT, 'no'); END")
			held.gate.Open()
			end := ann.Wait(held.Task)
			h.Equal(t, "end", []any{end.Str("status"), end.Str("response") == held.text}, []any{"failed", keepsText})
			wantMention(t, end.Str("error"), "could not be saved")

			execSQL(t, db, "DROP TRIGGER refuse")
			ann.Ask(held.Session, "Next")
			h.Equal(t, "the next request's first message", textsOf(lastCall(model))[0], "Write")
		})
	}
}

func TestCleanShutdownsAreNotCountedAndKeepUsage(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_API": "anthropic"}) // which counts its input first
	held := holdReply(model, ann, "", "Write")
	for call := 1; call <= 6; call++ {
		model.AwaitCall("Write", call)
		server.Stop()
		server.Start()
	}
	held.gate.Open()
	message := wantReply(t, ann, held.Task, "completed", held.text)
	if least := len(model.Calls()[0].Raw)/4 + len(lastCall(model).Raw)/4; message.Num("usage.inputTokens") < least {
		t.Errorf("the usage is %s, but the first and last calls alone took %d", message.Str("usage"), least)
	}
}

func TestCrashesEndOnlyTheReplyThatCausesThem(t *testing.T) {
	server, model, ann := startChat(t)
	innocent := holdReply(model, ann, "", "Innocent")
	guilty := holdReply(model, ann, "", "Guilty")
	for call := 1; call <= 6; call++ {
		model.AwaitCall("Innocent", call)
		model.AwaitCall("Guilty", call)
		server.Kill()
		if call == 6 {
			innocent.gate.Open()
		}
		server.Start()
	}
	model.AwaitCall("Guilty", 7)
	server.Kill()
	server.Start()
	wantReply(t, ann, guilty.Task, "interrupted", guilty.shown)
	wantReply(t, ann, innocent.Task, "completed", innocent.text)
}

func TestLargeRequestsWaitForMemoryAndOthersDoNot(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_MODEL_CONTEXT": "10000000"}) // so that the files go whole
	gate := h.NewGate(0)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Read", Gate: gate} })
	model.On("Small", h.Reply{Text: "Yes"})
	text := strings.Repeat("line of text\n", 700_000)

	first := ann.Attach("", "Large", "log.txt", text)
	h.Eventually(t, "the first call", func() bool { return len(model.Calls()) == 1 })
	second := ann.Create("tasks", h.Fields{"prompt": first.Str("id")}).OK().Str("id")
	waiting := ann.Stream(second)
	waiting.Until(func() bool { return strings.Contains(waiting.Notice, "large requests") })

	ann.Ask("", "Small")
	server.Member().Attach("", "Large too", "log.txt", text)
	h.Eventually(t, "another user's large call", func() bool { return len(model.Calls()) == 3 })
	h.Equal(t, "the waiting task", ann.Status(second).Str("status"), "queued")
	gate.Open()
	wantReply(t, ann, second, "completed", "Read")
}

func TestTaskDoesNotFollowItsAgentToAnotherProvider(t *testing.T) {
	server, local, ann := startChat(t, h.Env{"CHATKEEP_MODEL": "", "CHATKEEP_MODEL_URL": "", "CHATKEEP_TITLES": ""})
	hosted, owner := h.NewModel(t), server.Owner()
	addAgent(owner, local, h.Fields{})
	held := holdReply(local, ann, "", "Secret")
	queued := ann.Send(held.Session, "More")

	other := owner.Create("providers", h.Fields{"name": "Hosted", "url": hosted.URL}).OK().Str("id")
	changeAgent(server, h.Fields{"provider": other})
	held.gate.Open()
	wantReply(t, ann, held.Task, "completed", held.text)
	wantMention(t, wantReply(t, ann, queued.Task, "failed", "").Str("error"), "another provider")
	h.Eventually(t, "the title to be given up", func() bool {
		return strings.Contains(server.Output(), "keeps its first words")
	})
	h.Equal(t, "calls to the other provider", len(hosted.Calls()), 0)

	again := ann.Create("tasks", h.Fields{"prompt": queued.Message}).OK().Str("id")
	wantReply(t, ann, again, "completed", "You said: More")
}
