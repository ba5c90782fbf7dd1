package harness

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// WebhookSecret is the secret that AddWebhook gives.
const WebhookSecret = "whsec_Y2hhdGtlZXAncyBzZWNyZXQgZm9yIHRlc3Rz"

// AllowLoopback lets a server reach a Receiver.
var AllowLoopback = Env{"CHATKEEP_OUTBOUND_ALLOW": "127.0.0.1/32"}

// Receiver keeps a list of the webhooks that reach it.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	received []Received
	answer   http.HandlerFunc
}

// Received is one request to a Receiver. Its JSON is the body.
type Received struct {
	JSON
	ID     string
	Header http.Header
}

// NewReceiver starts a Receiver that answers 200.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	received := Received{JSON{gjson.ParseBytes(body)}, request.Header.Get("Webhook-Id"), request.Header}
	r.mu.Lock()
	r.received = append(r.received, received)
	answer := r.answer
	r.mu.Unlock()
	if answer != nil {
		answer(w, request)
	}
}

// Answer sets what a request gets once it is listed. With nil, that is 200.
func (r *Receiver) Answer(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// All returns the requests so far, oldest first.
func (r *Receiver) All() []Received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.received)
}

// Await returns the nth request, counting from 1, once it has come.
func (r *Receiver) Await(n int) Received {
	r.t.Helper()
	Eventually(r.t, fmt.Sprint(n, " webhooks"), func() bool { return len(r.All()) >= n })
	return r.All()[n-1]
}

// AddWebhook has the events sent to url, and returns the webhook's id.
func (s *Server) AddWebhook(url string, events ...string) string {
	s.t.Helper()
	return s.Owner().Create("webhooks", Fields{"url": url, "events": events, "secret": WebhookSecret}).OK().Str("id")
}
