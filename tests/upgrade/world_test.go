package upgrade_test

import (
	"reflect"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// never is the deadline of whatever in a fixture would expire.
const never = "2999-01-01 00:00:00.000Z"

// world is a server that has yet to start, and stand-ins for all that it calls.
type world struct {
	*h.Server
	t        *testing.T
	model    *h.Model
	tools    *h.ToolServer
	receiver *h.Receiver
	// ann is the member whose chats a fixture holds.
	ann *h.Client
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, model: h.NewModel(t), tools: h.NewToolServer(t), receiver: h.NewReceiver(t)}
	w.Server = h.New(t, w.model.Env(), settings, h.AllowLoopback)
	return w
}

// load fills the data folder from a fixture. The stand-ins that it names are gone, and
// their ports may be anyone's by now, so the new ones take their place before the server starts.
func (w *world) load(path string) manifest {
	m := unpack(w.t, path, w.Dir)
	if m.Release2 != nil {
		w.exec("UPDATE tool_servers SET url = ?", w.tools.URL)
		w.exec("UPDATE webhooks SET url = ?", w.receiver.URL)
	}
	return m
}

func (w *world) exec(statement string, args ...any) {
	w.t.Helper()
	if _, err := w.DB("data.db").Exec(statement, args...); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) lastCall() *h.Call {
	calls := w.model.Calls()
	return calls[len(calls)-1]
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) contains(what, text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%s lacks %q: %s", what, part, text)
		}
	}
}

func add(user *h.Client, collection string, fields h.Fields) string {
	return user.Create(collection, fields).OK().Str("id")
}
