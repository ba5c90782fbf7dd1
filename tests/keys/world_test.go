// Package keys tests API keys, their visitors and chats' metadata. The access table in the
// folder above has what each of them may read, write and hear.
package keys

import (
	"errors"
	"io"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// world is a server with two agents: the default one, and one with the slug "support".
type world struct {
	*h.Server
	t                *testing.T
	model            *h.Model
	admin            *h.Client
	general, support string
}

const supportInstructions = "Help with orders."

func start(t *testing.T) world {
	t.Helper()
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	w := world{Server: server, t: t, model: model, admin: server.Admin()}
	general := w.admin.List("agents", "").OK().At("items.0")
	w.general = general.Str("id")
	w.support = w.admin.Create("agents", h.Fields{
		"slug": "support", "provider": general.Str("provider"), "model": h.ModelName, "instructions": supportInstructions,
	}).OK().Str("id")
	return w
}

// shopKey makes a key whose visitors chat with the support agent.
func (w world) shopKey() *h.Client {
	return w.admin.Key(h.Fields{"visitors": true, "agents": []string{"support"}})
}

// listener has a reply that stands still halfway, and all the ways of following it open.
type listener struct {
	t        *testing.T
	client   *h.Client
	task     string
	gate     *h.Gate
	stream   *h.Stream
	realtime *h.Realtime
	waited   chan int
}

var (
	wholeText = h.Words(10)
	firstHalf = h.FirstTokens(wholeText, 5)
)

func (w world) listen(client *h.Client) listener {
	w.t.Helper()
	l := listener{t: w.t, client: client, gate: h.NewGate(5), waited: make(chan int, 1)}
	prompt := h.NewID()
	w.model.On(prompt, h.Reply{Text: wholeText, Gate: l.gate})
	l.task = client.Send("", prompt).Task
	go func() {
		res, _ := client.Try("GET", "/api/chat/tasks/"+l.task+"/status?wait=200", nil)
		l.waited <- res.Status
	}()
	l.stream = client.Stream(l.task)
	l.stream.UntilText(firstHalf)
	// Like a browser's, it connects as a guest and signs in by subscribing.
	l.realtime = w.Guest().Realtime()
	l.realtime.SubscribeAs(client, "chat/me", "chat/tasks/"+l.task, "messages/*").OK()
	return l
}

// wantEnded leaves the reply standing still, so nothing but the login's end can have ended its streams.
func (l listener) wantEnded() {
	l.t.Helper()
	if _, err := l.stream.Read(); !errors.Is(err, io.ErrUnexpectedEOF) {
		l.t.Errorf("the stream was not broken off: %v", err)
	}
	h.Eventually(l.t, "the realtime connection to end", l.realtime.Ended)
	h.Equal(l.t, "the answer to the wait", <-l.waited, 401)
	l.client.List("sessions", "").Want(401)
}

func (l listener) wantWholeReply() {
	l.t.Helper()
	l.gate.Open()
	l.stream.UntilText(wholeText)
	l.realtime.Await("chat/tasks/"+l.task, map[string]string{"type": "done"})
	l.realtime.Await("messages/*", map[string]string{"record.id": l.task})
	h.Equal(l.t, "the answer to the wait", <-l.waited, 200)
}

func wantInvalid(t *testing.T, res h.Response, field string) {
	t.Helper()
	if res.Status != 400 || !res.Get("data."+field).Exists() {
		t.Errorf("want 400 on %s, got %d %s", field, res.Status, res.Body)
	}
}
