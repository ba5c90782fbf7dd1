//go:build services

package pools

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestADeadWorkersCallGoesOnAtAnother(t *testing.T) {
	s := newSetUp(t, h.Env{"CHATKEEP_WORKER_TIMEOUT": "5s"})
	first := s.startWorker()
	text, gate := h.Words(20), h.NewGate(5)
	s.model.On("Count", h.Reply{Text: text, Gate: gate})
	task := s.begin("Count", h.FirstTokens(text, 5))
	first.Kill()
	gate.Open()
	s.startWorker()

	s.want(task, text, 1)
	if partial := s.model.AwaitCall("Count", 2).Partial; partial != h.FirstTokens(text, 5) {
		t.Errorf("the second worker went on from %q", partial)
	}
	s.wantCalls(task, "Count", 2, 1)
	s.nats.AwaitEmpty()
}

func TestAPausedWorkerAddsNothingWhenItReturns(t *testing.T) {
	s := newSetUp(t, h.Env{"CHATKEEP_WORKER_TIMEOUT": "5s"})
	paused := s.startWorker()
	stale, fresh := h.NewGate(2), h.NewGate(4)
	s.model.On("Count", h.Reply{Text: "one two stale words", Gate: stale}, h.Reply{Text: "one two three four five", Gate: fresh})
	task := s.begin("Count", "one two")
	paused.Signal(syscall.SIGSTOP)
	stale.Allow(4)
	s.startWorker()
	s.ann.Stream(task).UntilText("one two three four")

	paused.Signal(syscall.SIGCONT)
	h.Eventually(t, "the paused worker to hang up", s.model.AwaitCall("Count", 1).Ended)
	if s.nats.Holds("stale") {
		t.Error("NATS took the paused worker's text")
	}
	fresh.Open()
	s.want(task, "one two three four five", 1)
	s.nats.AwaitEmpty()
}

func TestAReplyWaitsForNATSAndForAWorker(t *testing.T) {
	s := newSetUp(t, h.Env{"CHATKEEP_MODEL_UNREACHABLE_TIMEOUT": "1ms"})
	s.server.Kill()
	s.nats.Kill()
	s.server.Start()
	text, gate := h.Words(20), h.NewGate(5)
	s.model.On("Count", h.Reply{Text: text, Gate: gate})
	task := s.ann.Send("", "Count").Task
	s.awaitNotice(task, "cannot be reached")
	if status := s.server.Owner().Get("/api/chat/pools").OK(); status.Str("error") == "" || strings.Contains(status.Body, "secret") {
		t.Errorf("admins are told %s", status.Body)
	}

	s.nats.Start()
	s.awaitNotice(task, "none is connected")
	if status := s.server.PoolStatus(); status.Num("waiting") != 1 {
		t.Errorf("the pool is %s", status.Raw)
	}
	check := s.server.Owner().Post("/api/chat/providers/check", h.Fields{"pool": h.Pool}).Want(http.StatusBadRequest)
	if !strings.Contains(check.Body, "No worker of the pool gpu") {
		t.Errorf("the check says %s", check.Body)
	}
	s.startWorker()
	s.ann.Stream(task).UntilText(h.FirstTokens(text, 5))

	s.nats.Kill()
	s.awaitNotice(task, "cannot be reached")
	gate.Open()
	s.nats.Start()
	s.want(task, text, 1)
	s.wantCalls(task, "Count", 2, 1)
}

func TestShortCutsLeaveNoSeam(t *testing.T) {
	s := newSetUp(t, h.Env{"CHATKEEP_WORKER_TIMEOUT": "2m"})
	toServer, toWorker := h.NewRelay(t, s.nats.Address), h.NewRelay(t, s.nats.Address)
	s.server.Kill()
	s.server.Env["CHATKEEP_NATS_URL"] = h.NATSEnv(toServer.Address)["CHATKEEP_NATS_URL"]
	s.server.Start()
	h.StartWorker(t, toWorker.Address, s.model.URL, 1)
	text, gate := h.Words(40), h.NewGate(5)
	s.model.On("Count", h.Reply{Text: text, Gate: gate})
	task := s.begin("Count", h.FirstTokens(text, 5))

	toServer.Cut()
	gate.Allow(20)
	s.awaitNotice(task, "cannot be reached")
	toServer.Mend(true)
	s.ann.Stream(task).UntilText(h.FirstTokens(text, 20))
	toWorker.Cut()
	gate.Open()
	h.Eventually(t, "the model to finish", s.model.AwaitCall("Count", 1).Ended)
	toWorker.Mend(true)

	s.want(task, text, 0)
	s.wantCalls(task, "Count", 1, 0)
}

func TestCallsQueueAndAStopMakesRoom(t *testing.T) {
	s := newSetUp(t)
	worker := h.StartWorker(t, s.nats.Address, s.model.URL, 1)
	gate := h.NewGate(1)
	s.model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "one two", Gate: gate} })
	running := s.begin("First", "one")
	withdrawn, queued := s.ann.Send("", "Second").Task, s.ann.Send("", "Third").Task
	s.awaitNotice(withdrawn, "a free worker")
	s.awaitNotice(queued, "a free worker")
	h.Eventually(t, "admins to see the queue", func() bool {
		status := s.server.PoolStatus()
		return status.Num("waiting") == 2 && status.Num("workers.0.running") == 1
	})

	s.ann.Cancel(withdrawn).OK()
	h.Eventually(t, "the stopped call to be erased", func() bool { return !s.nats.Holds("Second") })
	s.ann.Cancel(running).OK()
	h.Eventually(t, "the stopped call to end", s.model.AwaitCall("First", 1).Ended)
	s.ann.Stream(queued).UntilText("one")

	// A worker that is asked to end finishes its call.
	worker.Signal(syscall.SIGTERM)
	s.server.AwaitWorkers(0)
	gate.Open()
	s.want(queued, "one two", 0)
	if !worker.Wait() || len(s.model.CallsFor("Second")) > 0 {
		t.Error("the worker failed, or made a call that had been stopped")
	}
	s.nats.AwaitEmpty()
}

func TestASecondSignalEndsAWorkerAtOnce(t *testing.T) {
	s := newSetUp(t)
	worker := s.startWorker()
	s.model.On("Count", h.Reply{Text: "one two", Gate: h.NewGate(1)})
	s.begin("Count", "one")
	worker.Signal(syscall.SIGTERM)
	s.server.AwaitWorkers(0)
	worker.Signal(syscall.SIGTERM)
	if worker.Wait() {
		t.Error("a worker that dropped its reply reports success")
	}
}

func TestAReplyWaitsForAWorkerOfTheServersProtocol(t *testing.T) {
	s := newSetUp(t)
	conn := s.nats.Connect()
	go func() {
		for conn.Publish("chatkeep.gpu.workers", []byte(`{"id":"a","version":"v99","protocol":99}`)) == nil {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	task := s.ann.Send("", "Hello").Task
	s.awaitNotice(task, "a worker of the server’s version")
	check := s.server.Owner().Post("/api/chat/providers/check", h.Fields{"pool": h.Pool}).Want(http.StatusBadRequest)
	if !strings.Contains(check.Body, "version v99") {
		t.Errorf("the check says %s", check.Body)
	}
	s.startWorker()
	s.want(task, "You said: Hello", 0)
}

func TestAWorkerWhoseModelIsDownLeavesCallsToOthers(t *testing.T) {
	s := newSetUp(t)
	var refused atomic.Int32
	var isUp atomic.Bool
	loading := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isUp.Load() {
			s.model.ServeHTTP(w, r)
			return
		}
		refused.Add(1)
		http.Error(w, `{"error":{"message":"Loading model"}}`, http.StatusServiceUnavailable)
	}))
	t.Cleanup(loading.Close)
	h.StartWorker(t, s.nats.Address, loading.URL+"/v1", 2)
	adminsSeeIt := func() bool { return strings.Contains(s.server.PoolStatus().Raw, "Loading model") }
	task := s.ann.Send("", "Hello").Task
	s.awaitNotice(task, "The model is unreachable")
	h.Eventually(t, "admins to see the failure", adminsSeeIt)

	s.startWorker()
	s.want(task, "You said: Hello", 0)
	s.server.AwaitWorkers(2)
	check := func() { s.server.Owner().Post("/api/chat/providers/check", h.Fields{"pool": h.Pool}).OK() }
	before := refused.Load()
	h.Eventually(t, "a check to meet the model that is down", func() bool {
		check()
		return refused.Load() > before
	})

	isUp.Store(true)
	h.Eventually(t, "the failure to be forgotten", func() bool {
		check()
		return !adminsSeeIt()
	})
}

func TestAWorkerThatIsWronglySetUpCostsNoReplyAndNoTitle(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusNotFound, http.StatusInternalServerError} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			s := newSetUp(t, h.Env{"CHATKEEP_TITLES": "model"})
			gate := h.NewGate(1)
			s.model.On("First", h.Reply{Text: "one two", Gate: gate})
			h.StartWorker(t, s.nats.Address, s.model.URL, 1)
			first := s.begin("First", "one")

			// While the good worker is full, only the bad one takes calls.
			broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, `{"error":{"message":"Cannot say Second"}}`, status)
			}))
			t.Cleanup(broken.Close)
			h.StartWorker(t, s.nats.Address, broken.URL+"/v1", 2)
			s.server.AwaitWorkers(2)
			second := s.ann.Send("", "Second")
			ledger := s.server.DB("data.db")
			h.Eventually(t, "a second try", func() bool {
				var calls int
				err := ledger.QueryRow(`SELECT count(*) FROM usage_calls WHERE task = ? AND NOT open`, second.Task).Scan(&calls)
				return err == nil && calls > 1
			})
			h.Eventually(t, "admins to see the status, and nothing of the chat", func() bool {
				seen := s.server.PoolStatus().Raw
				return strings.Contains(seen, http.StatusText(status)) && !strings.Contains(seen, "Second")
			})

			gate.Open()
			s.want(first, "one two", 0)
			s.want(second.Task, "You said: Second", 0)
			h.Eventually(t, "the chat's title", func() bool { return s.ann.View("sessions", second.Session).Str("title") != "Second" })
		})
	}
}

func TestAReplyDoesNotWaitForAPoolThatItsProviderHasLeft(t *testing.T) {
	s := newSetUp(t)
	task := s.ann.Send("", "Hello").Task
	s.awaitNotice(task, "none is connected")
	s.server.Owner().Update("providers", s.provider, h.Fields{"pool": "other"}).OK()
	if end := s.ann.Wait(task); !strings.Contains(end.Str("error"), "no longer uses the pool "+h.Pool) {
		t.Errorf("the reply ended with %s", end.Body)
	}
}

func TestAModelsRefusalComesThrough(t *testing.T) {
	s := newSetUp(t)
	s.startWorker()
	s.model.On("Hello", h.Reply{Status: http.StatusUnauthorized, Error: fmt.Sprintf("%s is wrong", h.WorkerKey)})
	if end := s.ann.Wait(s.ann.Send("", "Hello").Task); !strings.HasSuffix(end.Str("error"), "401 Unauthorized: [hidden] is wrong") {
		t.Errorf("the reply ended with %s", end.Body)
	}
	s.nats.AwaitEmpty()
}
