package bots

import (
	"context"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/app/wait"
)

// stableAfter is how long a connection must last for its failure to count as the first.
const stableAfter = time.Minute

const connected = "connected"

// Identity is how people find a bot.
type Identity struct {
	Name string `json:"name"`
	// Link opens a direct chat with it.
	Link string `json:"link"`
}

// Status is how a bot is doing.
type Status struct {
	Service string `json:"service"`
	// State is connecting, connected, failing or paused.
	State string `json:"state"`
	Identity
	// Error is why it is failing, and RetryAt when it tries again.
	Error   string         `json:"error"`
	RetryAt types.DateTime `json:"retryAt"`
	// DeliveryError is why the latest attempt to send failed, if it did.
	DeliveryError string `json:"deliveryError"`
	// MissingScopes are permissions that the bot needs and has not been given.
	MissingScopes []string `json:"missingScopes,omitempty"`

	connectedAt time.Time
}

// worker runs one version of a bot's record: it listens to the messenger, and delivers replies.
type worker struct {
	bot       *Bot
	service   string
	app       core.App
	chats     *chat.Store
	replies   *reply.Runner
	ledger    *usage.Ledger
	messenger Messenger
	limiter   rateLimiter
	queued    signal // a delivery was stored
	held      signal // a message may have been held

	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	mu     sync.Mutex
	status Status
}

func (h *Hub) startWorker(ctx context.Context, bot *Bot) *worker {
	service := bot.Service()
	w := &worker{
		bot: bot, service: service, app: h.app, chats: h.chats, replies: h.replies, ledger: h.ledger,
		messenger: h.services[service](settingsOf(bot)),
		limiter:   rateLimiter{freeAt: map[string]time.Time{}},
		queued:    newSignal(),
		held:      newSignal(),
		status:    Status{Service: service, State: "paused"},
	}
	ctx, w.cancel = context.WithCancel(ctx)
	if !bot.Paused() {
		w.status.State = "connecting"
		w.goroutines.Go(func() { w.listen(ctx) })
		w.goroutines.Go(func() { w.dispatch(ctx) })
		w.goroutines.Go(func() { w.takeHeld(ctx) })
	}
	return w
}

func (w *worker) startedWith(bot *Bot) bool {
	return bot.Id == w.bot.Id && bot.Updated().Equal(w.bot.Updated())
}

func (w *worker) stop() {
	w.cancel()
	w.goroutines.Wait()
}

// listen connects again whenever the connection fails, after ever longer pauses.
func (w *worker) listen(ctx context.Context) {
	pauses := newBackOff()
	for {
		began := time.Now()
		err := w.messenger.Listen(ctx, &Inbox{w})
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > stableAfter {
			pauses.Reset()
		}
		pause := pauseAfter(err, pauses)
		reason := w.warn("A bot is not connected", err)
		w.updateStatus(func(s *Status) {
			s.State, s.Error, s.RetryAt = "failing", reason, types.NowDateTime().Add(pause)
		})
		wait.Sleep(ctx, pause)
	}
}

func (w *worker) updateStatus(change func(*Status)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.status)
}

func (w *worker) currentStatus() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status
}

// connectedFor is how long the bot has been hearing updates, without a break until now.
func (w *worker) connectedFor() time.Duration {
	status := w.currentStatus()
	if status.State != connected {
		return 0
	}
	return time.Since(status.connectedAt)
}

// servePlaces keeps the job that list names for each place under way, one at a time, so that
// no place waits for another. It asks list again when a job ends or changed is notified.
func (w *worker) servePlaces(ctx context.Context, changed signal, list func() (map[Place]func(), error)) {
	busy, finished := map[Place]bool{}, make(chan Place)
	for ctx.Err() == nil {
		var retry <-chan time.Time
		jobs, err := list()
		if err != nil {
			w.warn("A bot cannot read its work", err)
			retry = time.After(time.Second)
		}
		for place, job := range jobs {
			if busy[place] {
				continue
			}
			busy[place] = true
			w.goroutines.Go(func() {
				job()
				select {
				case finished <- place:
				case <-ctx.Done():
				}
			})
		}

		select {
		case place := <-finished:
			delete(busy, place)
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// warn is the only way by which a messenger's error is logged or shown. It returns
// the words that it logged.
func (w *worker) warn(message string, err error) string {
	reason := settingsOf(w.bot).redact(err)
	w.app.Logger().Warn(message, "service", w.service, "error", reason)
	return reason
}
