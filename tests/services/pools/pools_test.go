//go:build services

// Package pools tests workers, with a real nats-server under the configuration in deploy/.
package pools

import (
	"flag"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// These tests mostly wait for timeouts, so more of them can run at once than there are cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "5") // the flag exists, and the command line can still change it
	m.Run()
}

// setUp is a server whose default agent calls a pool, which has no worker yet.
type setUp struct {
	t               *testing.T
	nats            *h.NATS
	model           *h.Model
	server          *h.Server
	ann             *h.Client
	provider, agent string
}

func newSetUp(t *testing.T, envs ...h.Env) *setUp {
	t.Parallel()
	s := &setUp{t: t, nats: h.StartNATS(t), model: h.NewModel(t)}
	s.server = h.Start(t, append(envs, h.NATSEnv(s.nats.Address))...)
	s.provider, s.agent = s.server.UsePool()
	s.ann = s.server.Member()
	return s
}

func (s *setUp) startWorker() *h.Process { return h.StartWorker(s.t, s.nats.Address, s.model.URL, 2) }

// begin sends a prompt, and returns once the first tokens of its reply are shown.
func (s *setUp) begin(prompt, shown string) (task string) {
	s.t.Helper()
	task = s.ann.Send("", prompt).Task
	stream := s.ann.Stream(task)
	defer stream.Close()
	stream.UntilText(shown)
	return task
}

// want waits for a reply, which must complete with this text and so many seams.
func (s *setUp) want(task, text string, seams int) h.Response {
	s.t.Helper()
	s.ann.Wait(task)
	message := s.ann.View("messages", task).OK()
	if message.Str("status") != "completed" || message.Str("content") != text || message.Num("resumedAt.#") != seams {
		s.t.Fatalf("want %q with %d seams, got %s", text, seams, message.Body)
	}
	return message
}

// wantCalls checks how often the model was called for a task, and how many of those calls have only an estimate.
func (s *setUp) wantCalls(task, prompt string, calls, estimates int) {
	s.t.Helper()
	var rows, open, estimated int
	err := s.server.DB("data.db").
		QueryRow(`SELECT count(*), total(open), total(estimated) FROM usage_calls WHERE task = ?`, task).
		Scan(&rows, &open, &estimated)
	seen, attempts := len(s.model.CallsFor(prompt)), s.ann.View("tasks", task).Num("attempts")
	if err != nil || seen != calls || attempts != calls || rows != calls || open != 0 || estimated != estimates {
		s.t.Errorf("want %d calls and %d estimates; the model saw %d, the task %d, and the ledger has %d rows, %d open and %d estimated (%v)",
			calls, estimates, seen, attempts, rows, open, estimated, err)
	}
}

func (s *setUp) awaitNotice(task, words string) {
	s.t.Helper()
	h.Eventually(s.t, "the notice "+words, func() bool { return strings.Contains(s.ann.Status(task).Str("notice"), words) })
}

func (s *setUp) awaitInNATS(text string) {
	s.t.Helper()
	h.Eventually(s.t, "NATS to hold "+text, func() bool { return s.nats.Holds(text) })
}
