package bots

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// firstPostDelay lets a short reply arrive in one piece, and gives a long one's
	// notification some text to show.
	firstPostDelay = 700 * time.Millisecond
	// redrawPause keeps a draft that has nothing new to show from being parsed at every token.
	redrawPause    = 100 * time.Millisecond
	typingInterval = 4 * time.Second
)

// deliverer makes a messenger show a delivery's draft, one request at a time.
type deliverer struct {
	*worker
	delivery
	draft  *draft
	pauses backoff.BackOff
}

// deliver returns when the delivery's row is gone or parked, or ctx has ended.
func (w *worker) deliver(ctx context.Context, row delivery) {
	d := &deliverer{worker: w, delivery: row, pauses: newBackOff()}
	for {
		err := d.attempt(ctx)
		if ctx.Err() != nil || errors.Is(err, errParked) {
			return
		}
		if isRefusal(err) {
			d.reportFailure("A bot's reply was refused", err)
			err = nil
		}
		if err == nil || errors.Is(err, problem.ErrNotFound) {
			_, err = execute(w.app, `DELETE FROM bot_deliveries WHERE id = {:id}`, dbx.Params{"id": d.ID})
			if err == nil {
				return
			}
		}
		d.reportFailure("A bot's reply is delayed", err)
		wait.Sleep(ctx, pauseAfter(err, d.pauses))
	}
}

func (d *deliverer) reportFailure(message string, err error) {
	reason := d.warn(message, err)
	d.updateStatus(func(s *Status) { s.DeliveryError = reason })
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused
}

func (d *deliverer) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := d.recoverPost(ctx); err != nil {
		return err
	}
	d.draft = d.follow(ctx, d.delivery)
	// After a restart, this also keeps an empty draft from taking back what is posted.
	select {
	case <-d.draft.changed:
	case <-d.draft.ended:
	}
	select {
	case <-d.draft.ended:
	case <-time.After(firstPostDelay):
	}

	var typedAt time.Time
	for ctx.Err() == nil {
		parts, now, err := d.parts()
		if err != nil {
			return err
		}
		if i := d.firstOutdated(parts, now); i >= 0 {
			if err := d.syncMessage(ctx, i); err != nil {
				return err
			}
			continue
		}
		if now.done {
			return d.sendPictures(ctx, now.message)
		}
		if now.awaitsApproval() {
			if err := d.park(now.calls); err != nil {
				return err
			}
		}
		if len(d.Posted) == 0 && time.Since(typedAt) >= typingInterval {
			typedAt = time.Now()
			d.messenger.Typing(ctx, d.Place)
		}
		wait.Sleep(ctx, redrawPause)
		select {
		case <-d.draft.changed:
		case <-d.draft.ended:
		case <-time.After(typingInterval):
		}
	}
	return ctx.Err()
}

// parts returns the messages that the draft needs now. A call that has had one keeps it.
func (d *deliverer) parts() ([]Part, written, error) {
	now, err := d.draft.now()
	for _, call := range now.calls {
		if needsMessage(call) && !slices.Contains(d.Calls, call.Id) {
			d.Calls = append(d.Calls, call.Id)
		}
	}
	return now.parts(d.ID, d.Calls, d.messenger.MaxLength()), now, err
}

// recoverPost looks for a message whose id never came back.
func (d *deliverer) recoverPost(ctx context.Context) error {
	if !d.Posting {
		return nil
	}
	id, err := d.messenger.Find(ctx, d.Place, partKey(d.ID, len(d.Posted)))
	// If the bot may not look, it posts again: a repeated message is better than a lost one.
	if err != nil && !isRefusal(err) {
		return err
	}
	d.Posting = false
	if id != "" {
		d.Posted = append(d.Posted, posted{ID: id})
	}
	return d.save()
}

// firstOutdated returns the index of a message to post, edit or remove, or -1. A reply
// can need fewer messages in the end, since finished markup takes less room.
func (d *deliverer) firstOutdated(parts []Part, now written) int {
	for i, part := range parts {
		if i == len(d.Posted) || d.Posted[i].Digest != part.digest() {
			return i
		}
	}
	if now.done && len(d.Posted) > len(parts) {
		return len(d.Posted) - 1
	}
	return -1
}

// save returns problem.ErrNotFound if the delivery has gone with its chat or its bot.
func (d *deliverer) save() error {
	saved, err := execute(d.app, `UPDATE bot_deliveries
		SET posted = {:posted}, posting = {:posting}, calls = {:calls}, pictures = {:pictures} WHERE id = {:id}`,
		dbx.Params{"id": d.ID, "posted": d.Posted, "posting": d.Posting, "calls": d.Calls, "pictures": d.Pictures})
	if err == nil && saved == 0 {
		return problem.ErrNotFound
	}
	return problem.Wrap(err, "save the delivery")
}
