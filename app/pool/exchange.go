package pool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/wait"
)

// Why a call waits.
const (
	noticeNoQueue  = "Waiting for the workers’ queue, which cannot be reached"
	noticeNoWorker = "Waiting for a worker, since none is connected"
	noticeVersion  = "Waiting for a worker of the server’s version"
	noticeBusy     = "Waiting for a free worker"
)

const (
	// noticeDelay keeps a notice from flashing up, as while the workers announce themselves to a new server.
	noticeDelay = 1200 * time.Millisecond
	// patience is how long a call waits for NATS or a worker if nobody is told of that.
	patience = 3 * time.Second
)

// exchange is the hub's side of one call.
type exchange struct {
	*Model
	call Call
	log  *callLog
	// begun ends the call's count among those that wait.
	begun func()
	// taken says that a worker has begun the call, and lost that the call or its worker has vanished.
	taken, lost bool

	heldSince time.Time
	notice    string
	// silence is how long the log has been seen to stand still.
	silence time.Duration
}

func (m *Model) newExchange(call Call) *exchange {
	return &exchange{Model: m, call: call, begun: m.hub.roster.countWaiting(call.Pool)}
}

// prepare returns once NATS is there, and a worker too unless the call has been sent.
func (e *exchange) prepare(ctx context.Context) error {
	conn := e.hub.conn
	if conn == nil {
		const words = "This provider uses a pool of workers, but CHATKEEP_NATS_URL is not set."
		return &model.Error{Fault: model.Refused, Message: words}
	}
	defer e.goOn()
	for {
		err := conn.retry(ctx, e.holdForNATS, func(ctx context.Context) error {
			stream, err := e.hub.stream(ctx, e.call.Pool)
			e.log = newLog(conn, stream, e.call)
			e.log.onFailure = e.holdForNATS
			return err
		})
		if err != nil || e.call.Sent {
			return err
		}
		if present, err := e.checkWorkers(); present || err != nil {
			return err
		}
		if wait.Sleep(ctx, retryPause) != nil {
			return ctx.Err()
		}
	}
}

// checkWorkers reports whether a worker could take the call, and holds the call if none could.
func (e *exchange) checkWorkers() (present bool, err error) {
	workers := e.hub.roster.entry(e.call.Pool).Workers
	if slices.ContainsFunc(workers, WorkerStatus.takesCalls) {
		return true, nil
	}
	if e.OnWait != nil && e.IsStillUsed != nil && !e.IsStillUsed() {
		const words = "The provider no longer uses the pool %s, for which this reply was waiting. Regenerate it."
		return false, &model.Error{Fault: model.Refused, Message: fmt.Sprintf(words, e.call.Pool)}
	}
	other := slices.IndexFunc(workers, func(w WorkerStatus) bool { return w.Protocol != protocol && !w.Leaving })
	if other >= 0 { // as in an upgrade that has yet to reach all machines
		const words = "The workers of the pool %s run version %.50s of Chatkeep, " +
			"which cannot work with the server's. Run the same version on both."
		return false, e.hold(noticeVersion, fmt.Sprintf(words, e.call.Pool, workers[other].Version))
	}
	return false, e.hold(noticeNoWorker, fmt.Sprintf("No worker of the pool %s is connected.", e.call.Pool))
}

func (e *exchange) holdForNATS() error {
	e.silence = 0 // the worker may have been cut off too
	return e.hold(noticeNoQueue, "NATS cannot be reached. Admin → Workers says why.")
}

// hold tells the caller why the call waits or, if the caller does not wait, soon returns the failure.
func (e *exchange) hold(notice, failure string) error {
	if e.heldSince.IsZero() {
		e.heldSince = time.Now()
	}
	held := time.Since(e.heldSince)
	if e.OnWait == nil && held > patience {
		return &model.Error{Fault: model.Unreachable, Message: failure}
	}
	if held > noticeDelay {
		e.tell(notice)
	}
	return nil
}

func (e *exchange) goOn() {
	e.heldSince = time.Time{}
	e.tell("")
}

func (e *exchange) tell(notice string) {
	if e.OnWait != nil && notice != e.notice {
		e.notice = notice
		e.OnWait(notice)
	}
}

// run sends the job, unless an earlier process has, and follows the call to its end.
// A failure is a *model.Error, unless ctx ended first.
func (e *exchange) run(ctx context.Context, j job, emit func(model.Delta)) (outcome, error) {
	defer e.goOn()
	end, err := e.sendAndFollow(ctx, j, emit)
	_, isExplained := errors.AsType[*model.Error](err)
	e.lost = errors.Is(err, errGone) || errors.Is(err, errSilent)
	switch {
	case err == nil && end.Failure != nil:
		return end, end.Failure
	case err == nil, isExplained:
		return end, err
	case ctx.Err() != nil:
		return end, ctx.Err()
	case errors.Is(err, errSilent):
		return end, &model.Error{Fault: model.Broken, Message: "The worker has stopped answering."}
	case errors.Is(err, errGone) && (e.taken || e.call.Sent):
		return end, &model.Error{Fault: model.Broken, Message: "The workers’ queue has lost the call."}
	case errors.Is(err, errGone):
		return end, &model.Error{Fault: model.Unsent, Message: "The workers’ queue has lost the call."}
	default:
		return end, &model.Error{Fault: model.Broken, Message: fmt.Sprintf("The call to a worker failed: %v", err)}
	}
}

func (e *exchange) sendAndFollow(ctx context.Context, j job, emit func(model.Delta)) (outcome, error) {
	if e.call.Sent {
		if err := e.findTicket(ctx, j.queue()); err != nil {
			return outcome{}, err
		}
		return e.follow(ctx, emit)
	}

	encoded, err := json.Marshal(j)
	if err != nil {
		return outcome{}, err
	}
	size := len(encoded)
	for _, image := range j.images() {
		size += image.Size
	}
	release, err := e.hub.space.reserve(ctx, size, func() { e.tell(noticeBusy) })
	if err != nil {
		return outcome{}, err
	}
	defer release()
	if err := e.send(ctx, j, encoded); err != nil {
		// NATS may store a write that is still on its way after the caller's purge.
		time.AfterFunc(requestTimeout, func() { e.hub.Discard(e.call) })
		return outcome{}, err
	}
	return e.follow(ctx, emit)
}

func (e *exchange) send(ctx context.Context, j job, encoded []byte) error {
	if err := e.log.write(ctx, bytes.NewReader(encoded)); err != nil {
		return err
	}
	for _, image := range j.images() {
		file, err := e.provider.OpenImage(image.Key)
		if err != nil {
			return fmt.Errorf("send an image: %w", err)
		}
		if err := errors.Join(e.log.write(ctx, file), file.Close()); err != nil {
			return err
		}
	}
	// The log's last message is read every second while the call waits, so it should be small.
	if err := e.log.write(ctx, bytes.NewReader(nil)); err != nil {
		return err
	}

	offer, _ := json.Marshal(ticket{ID: e.call.ID, After: e.log.last}) // a string and a number cannot fail to encode
	return e.hub.conn.retry(ctx, e.holdForNATS, func(ctx context.Context) error {
		onlyOnce := jetstream.WithExpectLastSequencePerSubject(0)
		_, err := e.hub.conn.js.Publish(ctx, e.call.subject(j.queue()), offer, onlyOnce)
		if endsOtherwise(err) { // an earlier try has been stored
			return nil
		}
		return orGone(err)
	})
}

// findTicket moves to the end of the request that an earlier process has sent.
func (e *exchange) findTicket(ctx context.Context, queue string) error {
	return e.hub.conn.retry(ctx, e.holdForNATS, func(ctx context.Context) error {
		stored, err := e.log.stream.GetLastMsgForSubject(ctx, e.call.subject(queue))
		if err != nil {
			return orGone(err)
		}
		var offer ticket
		if json.Unmarshal(stored.Data, &offer) != nil {
			return errGone
		}
		e.log.last = offer.After
		return nil
	})
}
