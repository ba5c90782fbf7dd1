package upgrade_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	visitorID           = "customer-7"
	visitorInstructions = "Has the gold plan."
	responseText        = "Pectin sets it."
)

// programs is what other programs hold: a key with its usage and a stored response, a visitor, and a webhook.
type programs struct {
	Key, KeyID, Model, Response string
	// UsagePath names its days, since a report otherwise has only the last 30.
	UsagePath, Usage string

	VisitorsKey, Visitor, VisitorChat string
	Secret, Delivery, Payload         string
}

func (m *programs) make(w *world) {
	agent := w.Owner().List("agents", "default = true").OK().At("items.0")
	w.Owner().Update("agents", agent.Str("id"), h.Fields{"inputPrice": 3, "outputPrice": 15}).OK()
	key := w.ann.Key(nil)
	m.Key, m.KeyID, m.Model = key.Token, key.KeyID, agent.Str("slug")
	w.model.On("What sets jam?", h.Reply{Text: responseText})
	m.Response = key.Post("/v1/responses", h.Fields{"model": m.Model, "input": "What sets jam?"}).OK().Str("id")

	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	m.UsagePath = "/api/chat/usage?by=key&from=" + day(-2) + "&to=" + day(2)
	h.Eventually(w.t, "the key's call to be in the report", func() bool {
		m.Usage = m.usage(w)
		return strings.HasPrefix(m.Usage, "[1,")
	})

	shop := w.Owner().Key(h.Fields{"visitors": true})
	visitor := shop.Visitor(visitorID, h.Fields{"instructions": visitorInstructions})
	asked := visitor.Ask("", "Where is my order?")
	m.VisitorsKey, m.Visitor, m.VisitorChat = shop.Token, visitor.ID, asked.Session

	w.AddWebhook(w.receiver.URL, "feedback.created")
	add(visitor, "feedback", h.Fields{"message": asked.Task, "rating": -1})
	sent := w.receiver.Await(1)
	m.Secret, m.Delivery, m.Payload = h.WebhookSecret, sent.ID, sent.Raw
	h.Eventually(w.t, "the delivery to be recorded", func() bool {
		return w.Owner().View("webhook_deliveries", m.Delivery).OK().Str("status") == "delivered"
	})
	// A delivery is pruned a week after its last change.
	w.exec("UPDATE webhook_deliveries SET updated = ?", never)
}

func (m *programs) usage(w *world) string {
	report := w.ann.Get(m.UsagePath).OK()
	return report.Str(fmt.Sprintf("items.#(id==%q).[calls,inputTokens,outputTokens,cost]", m.KeyID))
}

func (m *programs) check(w *world) {
	w.equal("the key's usage", m.usage(w), m.Usage)

	key := w.Guest().With("Authorization", m.Key)
	stored := key.Get("/v1/responses/" + m.Response).OK()
	w.equal("the stored response", stored.Str("output.0.content.0.text"), responseText)
	key.Post("/v1/responses", h.Fields{"model": m.Model, "input": "How much?", "previous_response_id": m.Response}).OK()
	w.contains("the request after that response", w.lastCall().Raw, responseText)

	visitor := w.Guest().With("Authorization", m.VisitorsKey).Visitor(visitorID)
	w.equal("the visitor", visitor.ID, m.Visitor)
	w.equal("the visitor's chats", visitor.List("sessions", "").OK().Strs("items.#.id"), []string{m.VisitorChat})
	visitor.Ask(m.VisitorChat, "And now?")
	w.contains("the visitor's instructions", w.lastCall().System, visitorInstructions)

	m.checkWebhook(w)
}

func (m *programs) checkWebhook(w *world) {
	w.Owner().Post("/api/chat/webhook-deliveries/"+m.Delivery+"/resend", nil).OK()
	sent := w.receiver.Await(1)
	w.equal("the delivery", sent.ID+sent.Raw, m.Delivery+m.Payload)

	secret, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(m.Secret, "whsec_"))
	if err != nil {
		w.t.Fatal(err)
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(sent.ID + "." + sent.Header.Get("Webhook-Timestamp") + "." + sent.Raw))
	signature := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	w.equal("its signature", sent.Header.Get("Webhook-Signature"), signature)
}
