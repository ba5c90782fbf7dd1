package people

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var (
	wholeText = h.Words(10)
	firstHalf = h.FirstTokens(wholeText, 5)
)

// held is a reply that stands still halfway, with its stream and a connection open.
type held struct {
	h.Sent
	gate     *h.Gate
	stream   *h.Stream
	realtime *h.Realtime
}

func (w world) hold(client *h.Client) held {
	w.t.Helper()
	reply, prompt := held{gate: h.NewGate(5)}, h.NewID()
	w.model.On(prompt, h.Reply{Text: wholeText, Gate: reply.gate})
	reply.Sent = client.Send("", prompt)
	reply.stream = client.Stream(reply.Task)
	reply.stream.UntilText(firstHalf)
	// Like a browser's, it connects as a guest and signs in by subscribing.
	reply.realtime = w.Guest().Realtime()
	reply.realtime.SubscribeAs(client, "messages/*").OK()
	return reply
}

func (w world) wantCutOff(reply held) {
	w.t.Helper()
	if event, err := reply.stream.Read(); !errors.Is(err, io.ErrUnexpectedEOF) {
		w.t.Errorf("the stream was not broken off: %v %s", err, event.Raw)
	}
	h.Eventually(w.t, "the realtime connection to end", reply.realtime.Ended)
}

// wantStopped returns the text of a reply that a suspension has ended.
func (w world) wantStopped(task string) string {
	w.t.Helper()
	var message h.Response
	h.Eventually(w.t, "the reply to end", func() bool {
		message = w.Superuser().View("messages", task)
		return message.Status == http.StatusOK
	})
	if message.Str("status") != "interrupted" || !strings.Contains(message.Str("error"), "suspended") {
		w.t.Errorf("the reply ended as %s", message.Body)
	}
	return message.Str("content")
}

func TestSigningOutEverywhereEndsLoginsAndNothingElse(t *testing.T) {
	w := start(t)
	laptop := w.Member()
	phone, key := w.SignIn("users", laptop.Email), laptop.Key(nil)
	onPhone, byKey, owners := w.hold(phone), w.hold(key), w.hold(w.owner)
	ticket := phone.Post("/api/chat/export", nil).OK().Str("url")

	laptop.Post("/api/chat/account/sign-out", nil).Want(http.StatusNoContent)
	w.wantCutOff(onPhone)
	for _, device := range []*h.Client{laptop, phone} {
		device.Post("/api/collections/users/auth-refresh", nil).Want(401)
	}
	w.Guest().Get(ticket).Want(401)

	for _, reply := range []held{onPhone, byKey, owners} {
		reply.gate.Open()
	}
	for _, reply := range []held{byKey, owners} {
		reply.stream.UntilText(wholeText)
		reply.realtime.Await("messages/*", map[string]string{"record.id": reply.Task})
	}
	h.Equal(t, "the reply", w.SignIn("users", laptop.Email).Wait(onPhone.Task).Str("status"), "completed")
	h.Equal(t, "audit rows", w.count("audit WHERE action = 'users.signOut'"), 1)
}

func TestSuspensionStopsWhatIsUnderWay(t *testing.T) {
	w := start(t)
	tools := h.NewToolServer(t)
	w.AddTools(tools, "always")
	w.model.Run("Use a tool", h.Use("lab__write", "{}"), h.Reply{Text: "Done"})
	ann := w.Admin()
	key := ann.Key(h.Fields{"visitors": true})
	running, owners := []held{w.hold(ann), w.hold(key), w.hold(key.Visitor("customer"))}, w.hold(w.owner)
	queued := ann.Send(running[0].Session, "Behind")
	parked := ann.Send("", "Use a tool")
	call := ann.AwaitPending(parked.Task).Str("id")

	suspend(w.owner, ann.ID, true).OK()
	for _, reply := range running {
		w.wantCutOff(reply)
		h.Equal(t, "what was shown", w.wantStopped(reply.Task), firstHalf)
	}
	w.wantStopped(queued.Task)
	w.wantStopped(parked.Task)
	h.Equal(t, "the pending call", w.Superuser().View("tool_calls", call).Str("status"), "denied")
	h.Equal(t, "calls of the tool and the model", len(tools.Runs())+len(w.model.CallsFor("Behind")), 0)
	wantRefusal(t, w.signIn(ann.Email), 403, "suspended")
	w.Superuser().Post("/api/collections/users/impersonate/"+ann.ID, nil).Want(403)

	owners.gate.Open()
	owners.stream.UntilText(wholeText)

	// The server dies after a suspension has committed, and before it has stopped anything.
	suspend(w.owner, ann.ID, false).OK()
	cut := w.hold(key)
	w.Kill()
	w.exec("UPDATE users SET suspended = TRUE WHERE id = ?", ann.ID)
	calls := len(w.model.Calls())
	w.Start()
	h.Equal(t, "what was shown", w.wantStopped(cut.Task), firstHalf)
	h.Equal(t, "calls of the model", len(w.model.Calls()), calls)

	suspend(w.owner, ann.ID, false).OK()
	cut.gate.Open()
	continued := key.Create("tasks", h.Fields{"continues": cut.Task}).OK().Str("id")
	h.Equal(t, "the continued reply", key.Wait(continued).Str("status"), "completed")
}

func TestNobodyLocksOutTheLastOwner(t *testing.T) {
	w := start(t)
	root, second := w.Superuser(), w.Admin()
	wantRefusal(t, suspend(second, second.ID, true), 403, "an owner anyone else")
	wantRefusal(t, suspend(w.owner, w.owner.ID, true), 400, "yourself")
	wantRefusal(t, suspend(root, w.owner.ID, true), 400, "needs an owner")

	// A suspended owner is no one to leave the server to.
	w.owner.Update("users", second.ID, h.Fields{"role": "owner", "suspended": true}).OK()
	wantRefusal(t, w.owner.Update("users", w.owner.ID, h.Fields{"role": "admin"}), 400, "needs an owner")
	wantRefusal(t, w.owner.Delete("users", w.owner.ID), 400, "needs an owner")

	suspend(w.owner, second.ID, false).OK()
	var both sync.WaitGroup
	for _, id := range []string{w.owner.ID, second.ID} {
		both.Go(func() { _, _ = root.Try(http.MethodPatch, h.Records("users")+"/"+id, h.Fields{"suspended": true}) })
	}
	both.Wait()
	h.Equal(t, "owners who can sign in", w.count("users WHERE role = 'owner' AND NOT suspended"), 1)
}
