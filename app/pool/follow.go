package pool

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/chatkeep/chatkeep/app/model"
)

const (
	// pollInterval is how long a log may be quiet before the hub asks NATS about it.
	pollInterval = time.Second
	liveBuffer   = 128
)

var errSilent = errors.New("the worker writes nothing")

func errUnreadable() error {
	return &model.Error{Fault: model.Refused, Message: "The worker's answer cannot be used."}
}

// follow passes on the worker's events, from the first, until the one that ends the call.
func (e *exchange) follow(ctx context.Context, emit func(model.Delta)) (outcome, error) {
	f := &follower{exchange: e, live: make(chan *nats.Msg, liveBuffer), behind: true}
	subscription, err := e.hub.conn.nats.ChanSubscribe(subject(e.call.Pool, "live."+e.call.ID+".log"), f.live)
	if err != nil {
		return outcome{}, err
	}
	defer func() { _ = subscription.Unsubscribe() }() // it fails only on a closed connection

	for ctx.Err() == nil {
		entry, err := readEntry(ctx, f.nextPart)
		if err != nil {
			return outcome{}, err
		}
		var next event
		if json.Unmarshal(entry, &next) != nil || !next.isSafe() {
			return outcome{}, errUnreadable()
		}
		e.taken = true
		e.begun()
		e.goOn()
		for _, delta := range next.Deltas {
			emit(delta)
		}
		if next.End != nil {
			return *next.End, nil
		}
	}
	return outcome{}, ctx.Err()
}

// isSafe trusts a worker no more than a provider with what browsers are shown.
func (e event) isSafe() bool {
	for _, delta := range e.Deltas {
		if !(model.Result{Sources: delta.Sources}).IsSafe() {
			return false
		}
	}
	return e.End == nil || e.End.Result.IsSafe()
}

// follower takes a log's parts from the copies that the stream sends out as it stores them. Those cost no
// request, but may be dropped. After a gap it fetches from the stream until it has caught up.
type follower struct {
	*exchange
	live   chan *nats.Msg
	behind bool
}

func (f *follower) nextPart(ctx context.Context) (*part, error) {
	f.silence = 0
	for {
		if f.behind {
			if next, err := f.log.fetchPart(ctx); next != nil || err != nil {
				return next, err
			}
			f.behind = false
		}
		select {
		case copied := <-f.live:
			next := &part{copied.Header, copied.Data}
			sequence, _ := strconv.ParseUint(copied.Header.Get(jetstream.SequenceHeader), 10, 64) // or it is ignored
			if sequence > f.log.last && next.follows(f.log.last) {
				f.log.last = sequence
				return next, nil
			}
			f.behind = sequence > f.log.last
		case <-time.After(pollInterval):
			if err := f.poll(ctx); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// poll finds out why nothing has come. Silence counts against a worker only when NATS confirms it,
// since it may be the hub that is cut off.
func (f *follower) poll(ctx context.Context) error {
	err := f.hub.conn.retry(ctx, f.holdForNATS, func(ctx context.Context) error {
		last, err := f.log.stream.GetLastMsgForSubject(ctx, f.log.subject)
		f.behind = err == nil && last.Sequence != f.log.last
		return orGone(err)
	})
	if err != nil || f.behind {
		return err
	}
	if f.taken {
		f.goOn()
		if f.silence += pollInterval; f.silence >= f.hub.workerTimeout {
			return errSilent
		}
		return nil
	}
	present, err := f.checkWorkers()
	if !present {
		return err
	}
	if slices.ContainsFunc(f.hub.roster.entry(f.call.Pool).Workers, WorkerStatus.isFull) {
		f.heldSince = time.Time{}
		f.tell(noticeBusy)
	} else { // as while they rest after a failure, which the caller has told of
		f.goOn()
	}
	return nil
}
