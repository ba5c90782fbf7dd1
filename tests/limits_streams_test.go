package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// connectAsGuest does what PocketBase's SDK does, and returns the body of its subscribe request.
func connectAsGuest(server *h.Server, topics ...string) (*h.Realtime, h.Fields) {
	realtime := server.Guest().Realtime()
	return realtime, h.Fields{"clientId": realtime.Await("PB_CONNECT", nil).Str("clientId"), "subscriptions": topics}
}

func TestGuestsCannotKeepMembersFromStreams(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_STREAM_LIMIT": "12"})
	var guests []*h.Realtime
	flood := func() {
		for range 20 {
			guests = append(guests, server.Guest().Realtime())
		}
	}
	flood()
	realtime, subscription := connectAsGuest(server, "chat/me")
	ann.Post("/api/realtime", subscription).OK()
	flood()

	held := holdReply(model, ann, "", "Count")
	realtime.Await("chat/me", map[string]string{"record.id": held.Session})
	h.Eventually(t, "guests to keep a quarter of the places", func() bool {
		return len(slices.DeleteFunc(slices.Clone(guests), (*h.Realtime).Ended)) == 3
	})
}

func TestOneMemberCannotKeepOthersFromStreams(t *testing.T) {
	server, model, ann := startChat(t, h.Env{"CHATKEEP_STREAM_LIMIT": "12"})
	task := "/api/chat/tasks/" + holdReply(model, ann, "", "Count").Task
	for range 5 {
		ann.Realtime("chat/me")
	}
	for _, path := range []string{task + "/stream", task + "/status?wait=5", "/api/realtime", "/api/ai-sdk/x/stream"} {
		wantMention(t, ann.Get(path).Want(http.StatusServiceUnavailable).Str("message"), "one user")
	}
	ann.Post("/api/ai-sdk", "{}").Want(http.StatusServiceUnavailable)
	_, subscription := connectAsGuest(server, "chat/me")
	ann.Post("/api/realtime", subscription).Want(http.StatusServiceUnavailable)

	bob := server.Member()
	realtime := bob.Realtime("chat/me")
	realtime.Await("chat/me", map[string]string{"record.id": holdReply(model, bob, "", "Count again").Session})
}

func TestTopicsAreBounded(t *testing.T) {
	server, _, ann := startChat(t)
	topics := func(prefix string, n int) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprint(prefix, i))
		}
		return names
	}
	server.Guest().Realtime(topics("messages/", 100)...).Subscribe(topics("chat/tasks/", 21)...).Want(429)

	first, second := ann.Realtime(topics("messages/", 1000)...), ann.Realtime()
	wantMention(t, second.Subscribe("messages/*").Want(429).Str("message"), "topics")
	first.Subscribe("chat/me").OK()
	second.Subscribe("messages/*").OK()
}

func TestFailedStreamsAreLoggedAndDisconnectsAreNot(t *testing.T) {
	server, model, ann := startChat(t)
	ended := ann.Ask("", "Hello").Task
	held := holdReply(model, ann, "", "Count")
	ann.Realtime("chat/me", "chat/tasks/"+held.Task).Close()
	held.stream.Close()
	held.gate.Open()
	ann.Wait(held.Task)

	if _, err := server.DB("data.db").ExecContext(t.Context(), "ALTER TABLE tasks RENAME TO lost"); err != nil {
		t.Fatal(err)
	}
	_, _ = ann.Try(http.MethodGet, "/api/chat/tasks/"+ended+"/stream", nil) // it is broken off
	h.Eventually(t, "the server to hang up", ann.Realtime("chat/tasks/"+ended).Ended)
	h.Eventually(t, "a line for each failure", func() bool {
		log := server.Output()
		return strings.Count(log, "A stream failed") == 1 && strings.Count(log, "A realtime topic failed") == 1
	})
}
