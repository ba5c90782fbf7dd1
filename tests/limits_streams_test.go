package tests

import (
	"fmt"
	"net/http"
	"slices"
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
	for _, path := range []string{task + "/stream", task + "/status?wait=5", "/api/realtime"} {
		wantMention(t, ann.Get(path).Want(http.StatusServiceUnavailable).Str("message"), "one user")
	}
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
