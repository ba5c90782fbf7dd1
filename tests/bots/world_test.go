package bots

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// People's ids in the messenger. Ann and Bob are allowed.
const ann, bob, stranger = "101", "102", "999"

// world is a server with a bot, its messenger and a model.
type world struct {
	*standIn
	messenger messenger
	model     *harness.Model
	server    *harness.Server
	owner     *harness.Client
	bot       string
}

// onBoth runs a test on each messenger.
func onBoth(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("telegram", func(t *testing.T) { test(t, newWorld(t, newTelegram(t))) })
	t.Run("slack", func(t *testing.T) { test(t, newWorld(t, newSlack(t))) })
}

func newWorld(t *testing.T, m messenger, env ...harness.Env) *world {
	t.Parallel()
	// Requests to this machine pass no proxy, so any that this one gets was meant for a real service.
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the server tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)

	w := &world{standIn: m.base(), messenger: m, model: harness.NewModel(t)}
	fenced := harness.Env{
		"HTTPS_PROXY": fence.URL, "HTTP_PROXY": fence.URL, "NO_PROXY": "127.0.0.1", "CHATKEEP_USER_TASK_LIMIT": "3",
	}
	w.server = harness.Start(t, append([]harness.Env{w.model.Env(), fenced}, env...)...)
	w.owner = w.server.Owner()
	for _, id := range []string{ann, bob} {
		w.owner.Create("bot_people", harness.Fields{"service": w.Service, "externalId": id, "name": "Person " + id, "allowed": true}).OK()
	}
	w.bot = w.owner.Create("bots", w.Fields).OK().Str("id")
	w.awaitState("connected")
	return w
}

func (w *world) status() harness.JSON { return w.owner.Get("/api/chat/bots").OK().At("items.0") }

func (w *world) awaitState(state string) (status harness.JSON) {
	w.t.Helper()
	harness.Eventually(w.t, "the bot to be "+state, func() bool {
		status = w.status()
		return status.Str("state") == state
	})
	return status
}

func (w *world) count(rows string) (n int) {
	w.t.Helper()
	if err := w.server.DB("data.db").QueryRow("SELECT count(*) FROM " + rows).Scan(&n); err != nil {
		w.t.Fatal(err)
	}
	return n
}

// settle waits until the bot has acknowledged and answered everything.
func (w *world) settle() {
	w.t.Helper()
	w.await("acknowledgements", func() bool { return w.unconfirmed == 0 })
	harness.Eventually(w.t, "the deliveries to end", func() bool { return w.count("bot_held")+w.count("bot_deliveries") == 0 })
}

// exchange says something, and returns the messages that the bot has added there.
func (w *world) exchange(s said) []shown {
	w.t.Helper()
	var before []*shown
	w.locked(func() { before = slices.Clone(w.messages) })
	room, thread := w.messenger.say(s)
	w.settle()
	return slices.DeleteFunc(w.In(room, thread), func(m shown) bool {
		return slices.ContainsFunc(before, func(old *shown) bool { return old.ID == m.ID })
	})
}

// expect checks that the bot answers with one message, which holds this text.
func (w *world) expect(s said, text string) shown {
	w.t.Helper()
	answers := w.exchange(s)
	if len(answers) != 1 || !strings.Contains(answers[0].Text, text) {
		w.t.Fatalf("%q was answered with %q, want one message with %q", s.Text, texts(answers), text)
	}
	return answers[0]
}

func (w *world) expectSilence(s said) {
	w.t.Helper()
	if answers := w.exchange(s); len(answers) > 0 {
		w.t.Fatalf("%q was answered with %q", s.Text, texts(answers))
	}
}

func (w *world) awaitText(room, thread, text string) {
	w.t.Helper()
	harness.Eventually(w.t, "the bot to show "+text, func() bool {
		return strings.Contains(strings.Join(texts(w.In(room, thread)), " "), text)
	})
}

// chats returns the prompts of each chat, oldest chat first.
func (w *world) chats() (chats []string) {
	w.t.Helper()
	for _, id := range w.owner.Get(harness.Records("sessions") + "?sort=created").OK().Strs("items.#.id") {
		chats = append(chats, strings.Join(w.owner.Transcript(id).Strs(`items.#(role=="user")#.content`), " | "))
	}
	return chats
}

func texts(messages []shown) (list []string) {
	for _, m := range messages {
		list = append(list, m.Text)
	}
	return list
}

func want(t *testing.T, what string, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Fatalf("%s: got %.300q, want %.300q", what, got, wanted)
	}
}

// longText needs three messages.
func (w *world) longText() string {
	var text strings.Builder
	for i := 0; text.Len() < w.Limit*3; i++ {
		fmt.Fprintf(&text, "word%d😀 ", i)
	}
	return strings.TrimSpace(text.String())
}

// wantOneReply checks that a prompt was stored and answered once, and that the messages hold the whole answer.
func (w *world) wantOneReply(messages []shown, text string) {
	w.t.Helper()
	want(w.t, "the messages, joined", []string{strings.Join(texts(messages), " ")}, text)
	for i, m := range messages {
		if isLast := i == len(messages)-1; (len(m.Thumbs) == 2) != isLast {
			w.t.Errorf("message %d of %d has the buttons %q", i+1, len(messages), m.Thumbs)
		}
	}
	want(w.t, "the stored messages", w.owner.Get(harness.Records("messages")+"?sort=-role").Strs("items.#.role"), "user", "assistant")
}
