// Package webhook tells other programs of events in chats, as Standard Webhooks. An event's deliveries are
// rows of its own transaction, and the Sender works through them, so each is sent at least once.
package webhook

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/outbound"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/wait"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

const (
	// maxInFlight counts for each webhook, so a slow receiver holds up only its own deliveries.
	maxInFlight = 4
	// databaseRetry is the pause after a read or a write has failed.
	databaseRetry = 2 * time.Second
	// longestSleep bounds how late a delivery is when the clock jumps, or the machine was suspended.
	longestSleep = time.Minute
)

// Sender records deliveries and sends them.
type Sender struct {
	app     core.App
	writes  *writequeue.Queue
	allowed []netip.Prefix
	client  *http.Client
	wake    chan struct{}

	// unused is true once it is known that there is no webhook. Then an event costs no query.
	unused    atomic.Bool
	reloading sync.Mutex
}

// NewSender returns a Sender that reaches public addresses and those in allowed. It sends nothing until Run.
func NewSender(app core.App, writes *writequeue.Queue, allowed []netip.Prefix) *Sender {
	client := outbound.NewClient(allowed)
	// A redirect may turn the POST into a GET, whose 200 would pass for a delivery.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{app: app, writes: writes, allowed: allowed, client: client, wake: make(chan struct{}, 1)}
}

// Reload tells the sender that a change to the webhooks has committed.
func (s *Sender) Reload() {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	found, err := records.Exists(s.app, `SELECT 1 FROM webhooks`)
	s.unused.Store(err == nil && !found) // if in doubt, Record asks the database itself
	s.Wake()
}

// Wake tells the sender that a delivery may be due.
func (s *Sender) Wake() { wait.Signal(s.wake) }

// Run sends deliveries as they fall due. It returns once ctx has ended and its attempts have stopped.
func (s *Sender) Run(ctx context.Context) {
	s.Reload()
	d := dispatcher{Sender: s, inFlight: map[string][]string{}}
	defer d.attempts.Wait()
	for {
		var due <-chan time.Time
		if !s.unused.Load() {
			due = time.After(d.startDue(ctx))
		}
		select {
		case <-s.wake:
		case <-due:
		case <-ctx.Done():
			return
		}
	}
}
