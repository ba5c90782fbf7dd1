package webhooks

import (
	"fmt"
	"net/http"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	finished   = "reply.finished"
	pending    = "tool_call.pending"
	rated      = "feedback.created"
	deliveries = "webhook_deliveries"
)

// world is a server with one webhook, and its receiver.
type world struct {
	*h.Server
	t        *testing.T
	model    *h.Model
	ann      *h.Client
	receiver *h.Receiver
	webhook  string
}

func start(t *testing.T, events ...string) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, model: h.NewModel(t), receiver: h.NewReceiver(t)}
	w.Server = h.Start(t, w.model.Env(), h.AllowLoopback)
	w.ann = w.Member()
	w.webhook = w.AddWebhook(w.receiver.URL, events...)
	return w
}

// awaitDelivery returns a delivery that matches the filter, once there is one.
func (w *world) awaitDelivery(format string, args ...any) (delivery h.JSON) {
	w.t.Helper()
	filter := fmt.Sprintf(format, args...)
	h.Eventually(w.t, "a delivery with "+filter, func() bool {
		delivery = w.Owner().List(deliveries, filter).OK().At("items.0")
		return delivery.Exists()
	})
	return delivery
}

func (w *world) count(filter string) int {
	w.t.Helper()
	return w.Owner().List(deliveries, filter).OK().Num("totalItems")
}

func (w *world) execute(statement string, args ...any) {
	w.t.Helper()
	if _, err := w.DB("data.db").Exec(statement, args...); err != nil {
		w.t.Fatal(err)
	}
}

func resendPath(delivery string) string {
	return "/api/chat/webhook-deliveries/" + delivery + "/resend"
}

// answerWith also asks for a long pause, so that the test decides when the next attempt comes.
func answerWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(status)
	}
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
