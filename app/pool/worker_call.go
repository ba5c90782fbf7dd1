package pool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// heartbeatInterval is the longest that a worker goes without a write, and so without hearing of a stop.
	heartbeatInterval = 300 * time.Millisecond
	// writeGap lets the tokens of a fast model share a message.
	writeGap = 15 * time.Millisecond
	// maxOutputBytes ends a model that never does while the hub, whose own limit is lower, is away.
	maxOutputBytes = 16 << 20
)

// serve makes a ticket's call, unless another worker has begun it or the hub has discarded it.
func (w *Worker) serve(stream jetstream.Stream, message jetstream.Msg) {
	var offer ticket
	if json.Unmarshal(message.Data(), &offer) != nil {
		_ = message.Term() // or it comes again, and is refused again
		return
	}
	if strings.HasSuffix(message.Subject(), replyQueue) {
		w.running.Add(1)
		defer w.running.Add(-1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	call := Call{Pool: w.Pool, ID: offer.ID}
	log := newLog(w.conn, stream, call)
	log.last = offer.After
	err := log.writeJSON(ctx, event{})
	_ = message.Ack() // if this is lost, the next worker's first write is refused
	if err != nil {
		return
	}

	out := &output{ready: make(chan struct{}, 1), tooLong: cancel}
	go func() { out.finish(w.answer(ctx, newLog(w.conn, stream, call), out.add)) }()
	if err := out.copyTo(log); err != nil && !errors.Is(err, errGone) {
		w.Logger.Error("An answer could not be sent", "call", call.ID, "error", err)
	}
}

// answer reads a call's job from the start of its log, and does it.
func (w *Worker) answer(ctx context.Context, log *callLog, emit func(model.Delta)) (end outcome) {
	defer func() {
		if cause := recover(); cause != nil { // on this goroutine it would end every call
			w.Logger.Error("A call panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			const words = "An error in Chatkeep ended this call. The worker's log has the details."
			end.Failure = &model.Error{Fault: model.Refused, Message: words}
		}
	}()
	j, images, err := readJob(ctx, log)
	if err == nil {
		provider := w.provider(j)
		provider.OpenImage = func(key string) (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(images[key])), nil
		}
		end, err = do(ctx, j, provider, emit)
		if ctx.Err() == nil {
			w.noteOutage(j, err)
		}
	}
	end.Worker = w.id
	if err == nil {
		return end
	}
	var isExplained bool
	if end.Failure, isExplained = errors.AsType[*model.Error](err); !isExplained {
		end.Failure = &model.Error{Fault: model.Broken, Message: fmt.Sprintf("The worker's call failed: %v", err)}
	}
	return end
}

// noteOutage takes the error with which a job has ended, or nil.
func (w *Worker) noteOutage(j job, err error) {
	failure := workersFailure(err)
	if failure == nil {
		if j.Ask != askContextSize && j.Ask != askPrefill { // those may be answered without a request
			w.outage.Store(nil)
		}
		return
	}
	o := &outage{message: failure.Message}
	if failure.Fault != model.Unreachable { // the server's own words may quote the chat
		o.message = fmt.Sprintf("The model answered %d %s.", failure.Status, http.StatusText(failure.Status))
	}
	if j.HasPeers {
		o.restUntil = time.Now().Add(restAfterFailure)
	}
	w.outage.Store(o)
	w.Logger.Warn("The model has failed a call", "error", o.message)
}

func readJob(ctx context.Context, log *callLog) (j job, images map[string][]byte, err error) {
	entry, err := readEntry(ctx, log.fetchPart)
	if err != nil {
		return j, nil, err
	}
	if err := json.Unmarshal(entry, &j); err != nil {
		return j, nil, fmt.Errorf("decode the job: %w", err)
	}
	images = map[string][]byte{}
	for _, image := range j.images() {
		if images[image.Key], err = readEntry(ctx, log.fetchPart); err != nil {
			return j, nil, err
		}
	}
	return j, images, nil
}

func do(ctx context.Context, j job, provider model.Provider, emit func(model.Delta)) (end outcome, err error) {
	// A worker that could not ask its model must say so, or the hub would take its "no" for the pool's.
	var unreachable atomic.Pointer[model.Error]
	provider.OnUnreachable = unreachable.Store
	errIfUnasked := func(isAnswered bool) error {
		if failure := unreachable.Load(); failure != nil && !isAnswered {
			return failure
		}
		return nil
	}

	m := model.New(provider)
	switch j.Ask {
	case askReply:
		end.Result, err = model.StreamOnce(ctx, provider, j.Request, emit)
	case askModels:
		end.Models, err = model.Check(ctx, m)
	case askContextSize:
		end.ContextSize = m.ContextSize(ctx, j.Request)
		err = errIfUnasked(end.ContextSize > 0)
	case askPrefill:
		end.TakesPrefill = m.TakesPrefill(ctx, j.Request)
		err = errIfUnasked(end.TakesPrefill)
	case askVectors:
		provider.OnEmbedded = func(tokens int) { end.Result.Usage.InputTokens += tokens }
		end.Vectors, err = model.Embed(ctx, provider, j.Request.Model, j.Texts)
	default:
		err = fmt.Errorf("nothing is known of a job for %q", j.Ask)
	}
	return end, err
}

// output holds what the model has written and NATS has not yet taken, so that the model never waits for NATS.
type output struct {
	ready   chan struct{} // holds a value if pending may have grown
	tooLong func()

	mu      sync.Mutex
	pending event
	size    int
}

func (o *output) add(delta model.Delta) {
	delta.Sources = slices.Clone(delta.Sources) // the model goes on changing its own
	o.change(func() {
		o.pending.Deltas = append(o.pending.Deltas, delta)
		if o.size += len(delta.Text) + len(delta.Reasoning); o.size > maxOutputBytes {
			o.tooLong()
		}
	})
}

func (o *output) finish(end outcome) { o.change(func() { o.pending.End = &end }) }

func (o *output) change(apply func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	apply()
	wait.Signal(o.ready)
}

// copyTo writes events until it has written the last, or the log is gone.
func (o *output) copyTo(log *callLog) error {
	for {
		select {
		case <-o.ready:
		case <-time.After(heartbeatInterval):
		}
		o.mu.Lock()
		next := o.pending
		o.pending = event{}
		o.mu.Unlock()
		if err := log.writeJSON(context.Background(), next); err != nil || next.End != nil {
			return err
		}
		time.Sleep(writeGap)
	}
}
