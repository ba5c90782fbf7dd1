package pool

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

const (
	// maxAge erases the calls of a hub that never comes back.
	maxAge = 24 * time.Hour
	// ticketTimeout is how long a ticket stays with a worker that does not begin its call.
	ticketTimeout = 3 * time.Second
	// closeTimeout is how long a shutdown waits for the last purges. The next start makes up for any others.
	closeTimeout = time.Second
)

// Hub is the server's side of all pools. Without an address it holds no connection, and refuses every call.
type Hub struct {
	address Address
	// workerTimeout is how long a worker may write nothing before it counts as dead.
	workerTimeout time.Duration
	conn          *connection // nil without an address, and before Start
	roster        roster
	space         space

	// run is in the name of each call of this process, and calls counts those.
	run   string
	calls atomic.Uint64

	streamsLock *semaphore.Weighted // a mutex that a context can give up on
	streams     map[string]openStream

	ctx     context.Context
	stop    context.CancelFunc
	mu      sync.Mutex // orders new purges against the wait for all of them
	closing bool
	purges  sync.WaitGroup
}

// openStream is a pool's stream, which was there after the connection had been made again so many times.
type openStream struct {
	jetstream.Stream
	reconnects uint64
}

// NewHub returns a Hub that does nothing until Start.
func NewHub(address Address, workerTimeout time.Duration) *Hub {
	ctx, stop := context.WithCancel(context.Background())
	return &Hub{
		address: address, workerTimeout: workerTimeout, run: rand.Text()[:10], ctx: ctx, stop: stop,
		space: newSpace(), streamsLock: semaphore.NewWeighted(1), streams: map[string]openStream{},
	}
}

// Start connects to NATS, or keeps trying in the background.
func (h *Hub) Start(logger *slog.Logger) (err error) {
	if h.address.URL == "" {
		return nil
	}
	if h.conn, err = connect(h.address, logger, nats.Name("chatkeep")); err != nil {
		return err
	}
	_, err = h.conn.nats.Subscribe(subject("*", "workers"), h.roster.hear)
	return err
}

// Close leaves in NATS the calls that have not been discarded.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closing = true
	h.mu.Unlock()
	defer time.AfterFunc(closeTimeout, h.stop).Stop()
	h.purges.Wait()
	if h.conn != nil {
		h.conn.nats.Close()
	}
}

// NewCall names a call. The label tells an operator what it is for, and must be fit for a subject.
func (h *Hub) NewCall(pool, label string) Call {
	return Call{Pool: pool, ID: fmt.Sprintf("%s-%s-%d", label, h.run, h.calls.Add(1))}
}

// Discard ends a call, and erases it from NATS as soon as that can be reached.
func (h *Hub) Discard(call Call) {
	h.inBackground(func(ctx context.Context) error {
		stream, err := h.stream(ctx, call.Pool)
		if err != nil {
			return err
		}
		if err = stream.Purge(ctx, jetstream.WithPurgeSubject(call.subject("*"))); err != nil {
			h.forgetStream(ctx, call.Pool)
		}
		return err
	})
}

// Sweep discards the calls that earlier processes have left, apart from those that this one goes on with.
func (h *Hub) Sweep(kept []Call) {
	h.inBackground(func(ctx context.Context) error {
		names := h.conn.js.StreamNames(ctx, jetstream.WithStreamListSubject(subject("*", "calls.>")))
		var pools []string
		for name := range names.Name() {
			if pool, isPool := strings.CutPrefix(name, streamPrefix); isPool {
				pools = append(pools, pool)
			}
		}
		for _, pool := range pools {
			if err := h.sweepPool(ctx, pool, kept); err != nil {
				return err
			}
		}
		return names.Err()
	})
}

func (h *Hub) sweepPool(ctx context.Context, pool string, kept []Call) error {
	stream, err := h.conn.js.Stream(ctx, streamPrefix+pool)
	if err != nil {
		return err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject(pool, "calls.>")))
	if err != nil {
		return err
	}
	for name := range info.State.Subjects {
		id, _, _ := strings.Cut(strings.TrimPrefix(name, subject(pool, "calls.")), ".")
		if strings.Contains(id, h.run) || slices.ContainsFunc(kept, func(c Call) bool { return c.ID == id }) {
			continue
		}
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(name)); err != nil {
			return err
		}
	}
	return nil
}

// inBackground repeats a purge until it succeeds or the hub is closed.
func (h *Hub) inBackground(purge func(context.Context) error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conn != nil && !h.closing {
		h.purges.Go(func() { _ = h.conn.retry(h.ctx, nil, purge) })
	}
}

// stream returns a pool's stream. It is made again after each broken connection, which may have been a restart.
func (h *Hub) stream(ctx context.Context, pool string) (jetstream.Stream, error) {
	if err := h.streamsLock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.streamsLock.Release(1)
	reconnects := h.conn.nats.Stats().Reconnects
	if known, ok := h.streams[pool]; ok && known.reconnects == reconnects {
		return known.Stream, nil
	}
	stream, err := createStream(ctx, h.conn.js, pool)
	if err != nil {
		return nil, fmt.Errorf("set up JetStream for the pool %s: %w", pool, err)
	}
	h.streams[pool] = openStream{stream, reconnects}
	return stream, nil
}

// forgetStream has the next use make sure of the stream, which someone may have deleted.
func (h *Hub) forgetStream(ctx context.Context, pool string) {
	if h.streamsLock.Acquire(ctx, 1) == nil {
		delete(h.streams, pool)
		h.streamsLock.Release(1)
	}
}

func createStream(ctx context.Context, js jetstream.JetStream, pool string) (jetstream.Stream, error) {
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name:     streamPrefix + pool,
		Subjects: []string{subject(pool, "calls.>")},
		// A purge leaves text in NATS's files. Memory is enough, since the hub has all that must last.
		Storage:     jetstream.MemoryStorage,
		MaxAge:      maxAge,
		AllowDirect: true,
		RePublish:   &jetstream.RePublish{Source: subject(pool, "calls.>"), Destination: subject(pool, "live.>")},
	})
	if err != nil {
		return nil, err
	}
	for _, queue := range []string{replyQueue, questionQueue} {
		_, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: queue, FilterSubject: subject(pool, "calls.*."+queue), AckWait: ticketTimeout,
		})
		if err != nil {
			return nil, err
		}
	}
	return stream, nil
}
