package webhooks

import (
	"net/http"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestADeliveryOutlivesAKillAShutdownAndARefusal(t *testing.T) {
	w := start(t, finished)
	w.receiver.Answer(neverAnswer)
	w.ann.Ask("", "Hello")
	first := w.receiver.Await(1)
	w.Kill()
	w.Start()
	w.receiver.Await(2)
	w.Stop()
	w.receiver.Answer(func(answer http.ResponseWriter, _ *http.Request) {
		w.receiver.Answer(nil)
		answer.WriteHeader(http.StatusBadGateway)
	})
	w.Start()

	w.awaitDelivery("id = %q && status = 'delivered' && responseStatus = 200 && error = '' && attempts >= 2", first.ID)
	h.Equal(t, "requests", len(w.receiver.All()), 4)
	for _, again := range w.receiver.All() {
		h.Equal(t, "the id and the body", again.ID+again.Raw, first.ID+first.Raw)
	}
}

func TestAPauseOutlivesAKillAndEndsWhenTheWebhookIsMended(t *testing.T) {
	w := start(t, finished)
	w.receiver.Answer(answerWith(http.StatusTooManyRequests))
	w.ann.Ask("", "Hello")
	waiting := w.awaitDelivery("status = 'pending' && responseStatus = 429 && error ~ 'Too Many Requests'")
	w.Kill()
	w.receiver.Answer(nil)
	w.Start()
	w.ann.Ask("", "This one does not wait for the first")
	w.awaitDelivery("status = 'delivered'")
	h.Equal(t, "the waiting delivery", w.awaitDelivery("status = 'pending'").Raw, waiting.Raw)

	moved := h.NewReceiver(t)
	w.Owner().Update("webhooks", w.webhook, h.Fields{"url": moved.URL}).OK()
	h.Equal(t, "the delivery", moved.Await(1).ID, waiting.Str("id"))
}

func TestAReceiverThatHangsHoldsUpNoOther(t *testing.T) {
	w := start(t, finished)
	w.receiver.Answer(neverAnswer)
	quick := h.NewReceiver(t)
	w.AddWebhook(quick.URL, finished)
	const replies = 9
	for range replies {
		w.ann.Ask("", "Hello")
	}
	quick.Await(replies)
	w.receiver.Await(4)
	// The requests are counted first, since on a slow machine some may time out meanwhile.
	open := len(w.receiver.All())
	for _, delivery := range w.Owner().List(deliveries, "webhook = '"+w.webhook+"'").Get("items").Array() {
		open -= int(delivery.Get("attempts").Int())
	}
	if open > 4 {
		t.Errorf("%d requests are open at one receiver", open)
	}
	h.Eventually(t, "all to be marked", func() bool { return w.count("status = 'delivered'") == replies })
	h.Equal(t, "requests", len(quick.All()), replies)
}

func TestADeliveryFailsInTheEndAndCanBeSentAgain(t *testing.T) {
	w := start(t, finished)
	elsewhere := h.NewReceiver(t)
	w.receiver.Answer(func(answer http.ResponseWriter, r *http.Request) {
		answer.Header().Set("Retry-After", "3600")
		http.Redirect(answer, r, elsewhere.URL, http.StatusFound)
	})
	w.ann.Ask("", "Hello")
	id := w.awaitDelivery("status = 'pending' && error ~ 'Redirects are not followed'").Str("id")
	h.Equal(t, "requests that followed the redirect", len(elsewhere.All()), 0)

	w.execute(`UPDATE webhook_deliveries SET attempts = 10`)
	h.Equal(t, "the status", w.Admin().Post(resendPath(id), nil).OK().Str("status"), "pending")
	w.awaitDelivery("status = 'failed' && attempts = 11 && nextAttemptAt = ''")

	w.receiver.Answer(nil)
	w.Owner().Post(resendPath(id), nil).OK()
	w.awaitDelivery("status = 'delivered' && attempts = 12")
	h.Equal(t, "the id", w.receiver.Await(3).ID, id)
	w.Owner().Post(resendPath(h.NewID()), nil).Want(http.StatusNotFound)

	w.receiver.Answer(answerWith(http.StatusGone))
	w.ann.Ask("", "Hello")
	w.awaitDelivery("status = 'failed' && attempts = 1 && responseStatus = 410")
}

func TestAPrivateAddressIsReachedOnlyIfAllowed(t *testing.T) {
	w := start(t, finished)
	w.Stop()
	w.Env["CHATKEEP_OUTBOUND_ALLOW"] = ""
	w.Start()
	w.ann.Ask("", "Hello")
	w.awaitDelivery("error ~ 'CHATKEEP_OUTBOUND_ALLOW'")
	h.Equal(t, "requests", len(w.receiver.All()), 0)

	w.Owner().Update("webhooks", w.webhook, h.Fields{"events": []string{rated}}).OK()
	refusal := w.Owner().Update("webhooks", w.webhook, h.Fields{"url": w.receiver.URL + "/other"}).Want(400)
	if !strings.Contains(refusal.Str("data.url.message"), "CHATKEEP_OUTBOUND_ALLOW") {
		t.Errorf("the refusal is %s", refusal.Body)
	}
}

func TestOldDeliveriesArePruned(t *testing.T) {
	w := start(t, finished)
	add := func(n int, webhook, status string, days int) {
		const layout = "2006-01-02 15:04:05.000Z"
		w.execute(`INSERT INTO webhook_deliveries (webhook, status, updated, nextAttemptAt)
			SELECT ?, ?, ?, '2999-01-01 00:00:00.000Z' FROM json_each(?)`,
			webhook, status, time.Now().UTC().AddDate(0, 0, -days).Format(layout), "[0"+strings.Repeat(",0", n-1)+"]")
	}
	add(2500, w.webhook, "delivered", 8)
	add(1, w.webhook, "failed", 8)
	add(1, w.webhook, "delivered", 6)
	add(1, w.webhook, "pending", 1)
	add(1, w.webhook, "pending", 8)
	add(1200, "deleted-in-a-crash", "pending", 0)
	w.Superuser().Post("/api/crons/webhookPrune", nil).OK()
	h.Eventually(t, "the prune", func() bool { return w.count("") == 3 })
	w.awaitDelivery("status = 'failed' && error ~ 'for a week'")
	h.Equal(t, "pending deliveries", w.count("status = 'pending'"), 1)

	w.Owner().Delete("webhooks", w.webhook).OK()
	h.Eventually(t, "the deliveries to go with their webhook", func() bool { return w.count("") == 0 })
}
