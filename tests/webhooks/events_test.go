package webhooks

import (
	"fmt"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestEachEventCarriesIDsAndNothingElse(t *testing.T) {
	w := start(t, finished, pending, rated)
	onlyRatings := w.AddWebhook(h.NewReceiver(t).URL, rated)
	agent := w.AddTools(h.NewToolServer(t), "writes")
	w.Owner().Update("users", w.ann.ID, h.Fields{"externalId": "customer-7"}).OK()
	w.model.Run("Go", h.Use("lab__read", `{}`), h.Use("lab__write", `{"to":"Bob"}`), h.Reply{Text: "Done."})

	sent := w.ann.Send("", "Go")
	wantEvent := func(n int, event, details string) {
		t.Helper()
		got := w.receiver.Await(n)
		h.Equal(t, "the body", got.Raw, fmt.Sprintf(
			`{"type":%q,"timestamp":%q,"data":{"session":%q,"agent":%q,%s,"user":{"id":%q,"externalId":"customer-7"}}}`,
			event, got.Str("timestamp"), sent.Session, agent, details, w.ann.ID))
	}
	call := w.ann.AwaitPending(sent.Task).Str("id")
	wantEvent(1, pending, fmt.Sprintf(`"task":%q,"toolCall":%q`, sent.Task, call))
	w.ann.Decide(call, true).OK()
	wantEvent(2, finished, fmt.Sprintf(`"task":%q,"status":"completed"`, sent.Task))

	rate := func(rating int, comment string) string {
		fields := h.Fields{"message": sent.Task, "rating": rating, "comment": comment}
		return w.ann.Create("feedback", fields).OK().Str("id")
	}
	wantEvent(3, rated, fmt.Sprintf(`"message":%q,"feedback":%q,"rating":1`, sent.Task, rate(1, "")))
	rate(1, "") // a repeat is no event
	wantEvent(4, rated, fmt.Sprintf(`"message":%q,"feedback":%q,"rating":-1`, sent.Task, rate(-1, "Wrong Bob")))

	export := w.ann.Get("/api/chat/sessions/" + sent.Session + "/export?format=json").OK().Body
	bob := w.Member()
	bob.Post("/api/chat/import", h.Form{Files: []h.File{{Field: "file", Name: "chat.json", Data: []byte(export)}}}).OK()
	h.Eventually(t, "the import", func() bool { return bob.List("feedback", "").Num("totalItems") == 1 })
	h.Equal(t, "deliveries", w.count("webhook = '"+w.webhook+"'"), 4)
	h.Equal(t, "deliveries of ratings", w.count("webhook = '"+onlyRatings+"'"), 2)

	w.Owner().Delete("users", w.ann.ID).OK()
	h.Eventually(t, "the external id to go", func() bool { return w.count("payload ~ 'customer-7'") == 0 })
	h.Equal(t, "deliveries after the delete", w.count(""), 6)
}

func TestAReplyIsReportedHoweverItEnds(t *testing.T) {
	w := start(t, finished)
	wantEnd := func(n int, sent h.Sent, status string) {
		t.Helper()
		data := w.receiver.Await(n).At("data")
		h.Equal(t, "the event", data.Str("task")+" "+data.Str("status"), sent.Task+" "+status)
	}
	w.model.On("Refuse", h.Reply{Status: 400})
	wantEnd(1, w.ann.Send("", "Refuse"), "failed")

	w.model.On("Hold", h.Reply{Text: "one two", Gate: h.NewGate(1)})
	held := w.ann.Send("", "Hold")
	w.ann.Cancel(held.Task).OK()
	wantEnd(2, held, "cancelled")

	root := w.Superuser()
	ownerless := root.Ask(root.Create("sessions", h.Fields{"channel": "telegram"}).OK().Str("id"), "Hello")
	wantEnd(3, ownerless, "completed")
	h.Equal(t, "the user", w.receiver.Await(3).Get("data.user").Raw, `{"id":"","externalId":""}`)

	// Both tries to save the message are rolled back, and their deliveries with them.
	w.execute(`CREATE TRIGGER refuse BEFORE INSERT ON messages WHEN new.role = 'assistant'
		BEGIN SELECT RAISE(ABORT, 'refused'); END`)
	wantEnd(4, w.ann.Send("", "Hello"), "failed")
	h.Equal(t, "deliveries", w.count(""), 4)
}

func TestAnEventIsNotSavedWithoutItsDelivery(t *testing.T) {
	w := start(t, rated)
	sent := w.ann.Ask("", "Hello")
	w.execute(`CREATE TRIGGER refuse BEFORE INSERT ON webhook_deliveries BEGIN SELECT RAISE(ABORT, 'refused'); END`)
	w.ann.Create("feedback", h.Fields{"message": sent.Task, "rating": 1}).Want(500)
	h.Equal(t, "ratings", w.ann.List("feedback", "").Num("totalItems"), 0)
}

func TestWithoutAWebhookATurnDoesNotLookForOne(t *testing.T) {
	w := start(t, finished, rated)
	w.Owner().Delete("webhooks", w.webhook).OK()
	w.execute(`ALTER TABLE webhooks RENAME TO moved_away`)
	w.ann.Create("feedback", h.Fields{"message": w.ann.Ask("", "Hello").Task, "rating": 1}).OK()
}
