//go:build services

package pools

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAReplyOutlastsKillsAndAnUpgradeWithOneCall(t *testing.T) {
	s := newSetUp(t)
	worker := s.startWorker()
	// With this, a second call would end the reply.
	s.server.Owner().Update("providers", s.provider, h.Fields{"continue": "off"}).OK()
	text, gate := h.Words(40), h.NewGate(5)
	s.model.On("Count", h.Reply{Text: text, Reasoning: "Let me think of numbers", Gate: gate})
	task := s.begin("Count", h.FirstTokens(text, 5))

	for i, end := range []func(){s.server.Kill, s.server.Stop} {
		end()
		gate.Allow(10 * (i + 1))
		s.server.Start()
		s.ann.Stream(task).UntilText(h.FirstTokens(text, 10*(i+1)))
	}

	// The worker finishes while the server is away, and is gone when it comes back.
	s.server.Kill()
	gate.Open()
	s.awaitInNATS(`"End":`)
	worker.Kill()
	s.server.Start()

	if reasoning := s.want(task, text, 0).Str("reasoning"); reasoning != "Let me think of numbers" {
		t.Errorf("the reasoning is %q", reasoning)
	}
	s.wantCalls(task, "Count", 1, 0)
	s.nats.AwaitEmpty()
}

func TestStepsWithToolsAreRejoined(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	tools := h.NewToolServer(t)
	s.server.AddTools(tools, "never")
	first, second := h.NewGate(2), h.NewGate(1)
	s.model.Run("Look",
		h.Reply{Text: "I look", Reasoning: "First thought", Tools: []h.ToolUse{{Name: "lab__read", Arguments: `{"text":"a page"}`}}, Gate: first},
		h.Reply{Text: "It says hello", Reasoning: "Second thought", Gate: second})
	task := s.begin("Look", "I look")
	s.server.Kill() // in the middle of the call's arguments
	first.Open()
	s.server.Start()
	s.ann.Stream(task).UntilText("I look\n\nIt")
	s.server.Kill()
	second.Open()
	s.server.Start()

	if reasoning := s.want(task, "I look\n\nIt says hello", 0).Str("reasoning"); reasoning != "First thought\n\nSecond thought" {
		t.Errorf("the reasoning is %q", reasoning)
	}
	if runs := tools.Runs(); len(runs) != 1 {
		t.Errorf("the tool's runs are %v", runs)
	}
	s.wantCalls(task, "Look", 2, 0)
	s.nats.AwaitEmpty()
}

func TestACallThatRepeatsTheSavedTextIsRejoined(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	text, gate := h.Words(40), h.NewGate(10)
	s.model.On("Count", h.Reply{Text: text, Fault: h.Cut, After: 20}, h.Reply{Text: text, StartOver: true, Gate: gate})
	task := s.begin("Count", h.FirstTokens(text, 20))
	s.model.AwaitCall("Count", 2)
	s.server.Kill() // while the seam holds the repetition back
	gate.Allow(30)
	s.server.Start()
	s.ann.Stream(task).UntilText(h.FirstTokens(text, 30))
	s.server.Kill() // and after it has joined
	gate.Open()
	s.server.Start()

	s.want(task, text, 1)
	s.wantCalls(task, "Count", 2, 1)
}

func TestAStructuredReplyIsRejoined(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	s.server.Owner().Update("agents", s.agent, h.Fields{"options": h.Fields{"response_format": h.Fields{"type": "json_object"}}}).OK()
	const text = `{"first": 1, "second": 2, "third": 3}`
	gate := h.NewGate(3)
	s.model.On("Fill", h.Reply{Text: text, Reasoning: "A form", Gate: gate})
	task := s.ann.Send("", "Fill").Task
	s.awaitInNATS("second")
	s.server.Kill()
	gate.Open()
	s.server.Start()

	if reasoning := s.want(task, text, 0).Str("reasoning"); reasoning != "A form" {
		t.Errorf("the reasoning is %q", reasoning)
	}
	s.wantCalls(task, "Fill", 1, 0)
}

func TestSourcesKeepTheirNumbersWhenRejoined(t *testing.T) {
	s := newSetUp(t)
	var calls atomic.Int32
	goOn := make(chan struct{})
	citing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			s.model.ServeHTTP(w, r)
			return
		}
		send := func(citations, text, finish string) {
			fmt.Fprintf(w, `data: {"citations":[%s],"choices":[{"delta":{"content":%q},"finish_reason":%s}]}`+"\n\n", citations, text, finish)
			_ = http.NewResponseController(w).Flush()
		}
		if calls.Add(1) == 1 {
			send(`"https://a.example/"`, "Cats purr [1].\n", "null")
			return
		}
		send(`"https://b.example/"`, "Dogs bark [1].", "null")
		select {
		case <-goOn:
			send(`"https://b.example/","https://c.example/"`, " Cows moo [2].", `"stop"`)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(citing.Close)
	h.StartWorker(t, s.nats.Address, citing.URL+"/v1", 1)

	task := s.begin("Animals", "Cats purr [1].\nDogs bark [2].")
	s.server.Kill()
	close(goOn)
	s.server.Start()
	message := s.want(task, "Cats purr [1].\nDogs bark [2]. Cows moo [3].", 1)
	if got := fmt.Sprint(message.Strs("sources.#.url")); got != "[https://a.example/ https://b.example/ https://c.example/]" || calls.Load() != 2 {
		t.Errorf("after %d calls the sources are %s", calls.Load(), got)
	}
}

func TestARestoredServerEndsTheOldCallAndMakesItsOwn(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	text := h.Words(20)
	s.model.On("Count", h.Reply{Text: text, Gate: h.NewGate(5)}, h.Reply{Text: text})
	task := s.begin("Count", h.FirstTokens(text, 5))
	s.server.Kill()
	if err := os.Remove(filepath.Join(s.server.Dir, "run.marker")); err != nil {
		t.Fatal(err)
	}
	s.server.Start()

	s.want(task, text, 1)
	s.wantCalls(task, "Count", 2, 1)
	h.Eventually(t, "the old call to end", s.model.AwaitCall("Count", 1).Ended)
	s.nats.AwaitEmpty()
}

func TestAStopWhileNATSIsAwayEndsTheCallLater(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	text := h.Words(20)
	s.model.On("Count", h.Reply{Text: text, Gate: h.NewGate(5)})
	task := s.begin("Count", h.FirstTokens(text, 5))
	s.server.Kill()
	relay := h.NewRelay(t, s.nats.Address)
	relay.Cut()
	s.server.Env["CHATKEEP_NATS_URL"] = h.NATSEnv(relay.Address)["CHATKEEP_NATS_URL"]
	s.server.Start()
	s.awaitNotice(task, "cannot be reached")
	if stopped := s.ann.Cancel(task).OK(); stopped.Str("response") != h.FirstTokens(text, 5) {
		t.Errorf("the stop gave %s", stopped.Body)
	}

	// Nor does a kill make the server forget to erase it.
	h.Eventually(t, "the ledger's row to end", func() bool {
		var open int
		return s.server.DB("data.db").QueryRow(`SELECT total(open) FROM usage_calls`).Scan(&open) == nil && open == 0
	})
	s.server.Kill()
	relay.Mend(true)
	s.server.Start()
	h.Eventually(t, "the call to end", s.model.AwaitCall("Count", 1).Ended)
	s.wantCalls(task, "Count", 1, 1)
	s.nats.AwaitEmpty()
}

func TestTheRequestsThatTestARefusalAreRecordedAndRejoined(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	s.model.On("First", h.Reply{Text: h.Words(400)})
	session := s.ann.Ask("", "First").Session
	text, gate := h.Words(20), h.NewGate(5)
	refusal := h.Reply{Status: http.StatusBadRequest, Error: "No"}
	s.model.On("Count", refusal, h.Reply{Text: "A shorter request is taken"}, h.Reply{Text: text, Gate: gate})
	task := s.ann.Send(session, "Count").Task
	s.ann.Stream(task).UntilText(h.FirstTokens(text, 5))
	s.server.Kill()
	gate.Open()
	s.server.Start()

	s.want(task, text, 0)
	var rows int
	err := s.server.DB("data.db").QueryRow(`SELECT count(*) FROM usage_calls WHERE task = ?`, task).Scan(&rows)
	if calls := len(s.model.CallsFor("Count")); err != nil || calls != 3 || rows != 3 {
		t.Errorf("the model saw %d requests, and the ledger has %d rows (%v)", calls, rows, err)
	}
	s.nats.AwaitEmpty()
}
