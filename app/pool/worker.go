package pool

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// fetchTimeout is how long a request for a ticket stands. NATS may have forgotten it in a restart.
	fetchTimeout = 2 * time.Second
	// maxQuestions are answered at once, beside the replies.
	maxQuestions = 32
	// restAfterFailure keeps a worker whose model fails, and which so ends calls fastest, from taking them all.
	restAfterFailure = 3 * time.Second
)

// Worker makes a pool's calls to one model server. It stores nothing, and listens on no port.
type Worker struct {
	Address       Address
	Pool          string
	Name, Version string
	// Concurrency is how many replies it writes at once.
	Concurrency int
	// ModelURL and ModelKey are the only address that it calls, and the only key that it has.
	ModelURL, ModelKey string
	Logger             *slog.Logger

	id       string
	conn     *connection
	calls    sync.WaitGroup
	running  atomic.Int64
	memories sync.Map // API and preset → *model.Memory
	// outage is set from a call that its model server fails until one that it answers.
	outage atomic.Pointer[outage]
}

type outage struct {
	message   string
	restUntil time.Time
}

// restLeft is how long the worker still leaves calls to the others.
func (w *Worker) restLeft() time.Duration {
	if o := w.outage.Load(); o != nil {
		return time.Until(o.restUntil)
	}
	return 0
}

// Run takes calls until ctx ends, and returns once it has finished those that it has begun.
func (w *Worker) Run(ctx context.Context) (err error) {
	w.conn, err = connect(w.Address, w.Logger,
		nats.Name("chatkeep worker "+w.Name), nats.CustomInboxPrefix(subject(w.Pool, "inbox")))
	if err != nil {
		return err
	}
	defer w.conn.nats.Close()
	w.id = rand.Text()
	w.Logger.Info("The worker has started", "pool", w.Pool, "concurrency", w.Concurrency)

	w.calls.Go(func() { w.takeCalls(ctx, replyQueue, w.Concurrency) })
	w.calls.Go(func() { w.takeCalls(ctx, questionQueue, maxQuestions) })
	finished := make(chan struct{})
	go func() {
		w.calls.Wait()
		close(finished)
	}()

	status := WorkerStatus{
		ID: w.id, Name: w.Name, Version: w.Version, Protocol: protocol, Concurrency: w.Concurrency,
	}
	for leave := ctx.Done(); ; {
		w.announce(status)
		select {
		case <-time.After(announceInterval):
		case <-leave:
			leave, status.Leaving = nil, true
			w.Logger.Info("The worker finishes its calls, and takes no more", "replies", w.running.Load())
		case <-finished:
			status.Leaving = true
			w.announce(status)
			return nil
		}
	}
}

func (w *Worker) announce(status WorkerStatus) {
	status.Running = int(w.running.Load())
	if o := w.outage.Load(); o != nil {
		status.Error = o.message
	}
	encoded, _ := json.Marshal(status)                           // strings and numbers cannot fail to encode
	_ = w.conn.nats.Publish(subject(w.Pool, "workers"), encoded) // the next one makes up for it
}

// takeCalls asks for a ticket only while it has room for the call, so that calls wait in the queue for any worker.
func (w *Worker) takeCalls(ctx context.Context, queue string, limit int) {
	room := semaphore.NewWeighted(int64(limit))
	tickets := &ticketSource{worker: w, queue: queue}
	for room.Acquire(ctx, 1) == nil {
		wait.Sleep(ctx, w.restLeft())
		message, err := tickets.next(ctx)
		if err != nil {
			return
		}
		if ctx.Err() != nil || w.restLeft() > 0 { // that has come about since the ticket was asked for
			_ = message.Nak() // or it is offered again after ticketTimeout
			room.Release(1)
			continue
		}
		stream := tickets.stream
		w.calls.Go(func() {
			defer room.Release(1)
			w.serve(stream, message)
		})
	}
}

// ticketSource is one of a pool's queues, which the hub makes when it first has a call.
type ticketSource struct {
	worker   *Worker
	queue    string
	stream   jetstream.Stream
	consumer jetstream.Consumer // nil if it has to be looked up
}

// next fails only when ctx has ended.
func (s *ticketSource) next(ctx context.Context) (message jetstream.Msg, err error) {
	for message == nil && err == nil {
		err = s.worker.conn.retry(ctx, nil, func(ctx context.Context) (err error) {
			message, err = s.fetch(ctx)
			if err == nil {
				return nil
			}
			s.consumer = nil
			if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
				return wait.Sleep(ctx, retryPause)
			}
			return err
		})
	}
	return message, err
}

// fetch returns nil if no ticket has come in time. It is not cut short, or a ticket on its way would be held up.
func (s *ticketSource) fetch(ctx context.Context) (message jetstream.Msg, err error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if s.consumer == nil {
		if s.stream, err = s.worker.conn.js.Stream(ctx, streamPrefix+s.worker.Pool); err != nil {
			return nil, err
		}
		if s.consumer, err = s.stream.Consumer(ctx, s.queue); err != nil {
			return nil, err
		}
	}
	message, err = s.consumer.Next(jetstream.FetchMaxWait(fetchTimeout))
	if errors.Is(err, nats.ErrTimeout) {
		return nil, nil
	}
	return message, err
}

// provider is the worker's model server, spoken to as the hub's provider says.
func (w *Worker) provider(j job) model.Provider {
	memory, _ := w.memories.LoadOrStore(j.API+" "+j.Preset, model.NewMemory(nil, func(map[string][]string) {}))
	return model.Provider{
		API: j.API, Preset: j.Preset, StallTimeout: j.StallTimeout,
		URL: w.ModelURL, Key: w.ModelKey, Memory: memory.(*model.Memory),
		// A reply's next step may go to another worker, which has to send this step's thoughts back.
		Origin: "pool:" + w.Pool,
	}
}
