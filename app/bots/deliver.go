package bots

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	// firstPostDelay lets a short reply arrive in one piece, and gives a long one's
	// notification some text to show.
	firstPostDelay = 700 * time.Millisecond
	// redrawPause keeps a draft that has nothing new to show from being parsed at every token.
	redrawPause    = 100 * time.Millisecond
	typingInterval = 4 * time.Second
	// postShutdownTimeout is how long a shutdown waits to learn the id of a message being posted.
	postShutdownTimeout = 5 * time.Second
)

// deliverer makes a messenger show a delivery's draft, one request at a time.
type deliverer struct {
	*worker
	delivery
	draft  *draft
	pauses backoff.BackOff
}

// deliver returns when the delivery's row is gone, or ctx has ended.
func (w *worker) deliver(ctx context.Context, row delivery) {
	d := &deliverer{worker: w, delivery: row, pauses: newBackOff()}
	for {
		err := d.attempt(ctx)
		if ctx.Err() != nil {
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
		sleep(ctx, pauseAfter(err, d.pauses))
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
		parts, done, err := d.parts()
		if err != nil {
			return err
		}
		if i := d.firstOutdated(parts, done); i >= 0 {
			if err := d.syncMessage(ctx, i); err != nil {
				return err
			}
			continue
		}
		if done {
			return nil
		}
		if len(d.Posted) == 0 && time.Since(typedAt) >= typingInterval {
			typedAt = time.Now()
			d.messenger.Typing(ctx, d.Place)
		}
		sleep(ctx, redrawPause)
		select {
		case <-d.draft.changed:
		case <-d.draft.ended:
		case <-time.After(typingInterval):
		}
	}
	return ctx.Err()
}

func (d *deliverer) parts() ([]Part, bool, error) {
	return d.draft.parts(d.ID, d.messenger.MaxLength())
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
func (d *deliverer) firstOutdated(parts []Part, done bool) int {
	for i, part := range parts {
		if i == len(d.Posted) || d.Posted[i].Digest != part.digest() {
			return i
		}
	}
	if done && len(d.Posted) > len(parts) {
		return len(d.Posted) - 1
	}
	return -1
}

// syncMessage waits for the rate limits, and then makes message i match the draft as it is by then.
func (d *deliverer) syncMessage(ctx context.Context, i int) error {
	isPost := i == len(d.Posted)
	limits := d.messenger.RateLimits(d.Place, isPost)
	if err := d.limiter.wait(ctx, limits); err != nil {
		return err
	}
	parts, done, err := d.parts()
	if err != nil || d.firstOutdated(parts, done) != i {
		return err
	}
	// Until the answer is saved, nobody knows what the messenger shows.
	d.Posting = isPost
	if !isPost {
		d.Posted[i].Digest = ""
	}
	if err := d.save(); err != nil {
		return err
	}

	if i < len(parts) {
		err = d.show(ctx, i, parts[i], limits)
	} else {
		err = d.remove(ctx, i)
	}
	if throttled, ok := errors.AsType[*ThrottledError](err); ok {
		d.limiter.hold(limits[0].Key, throttled.Wait) // for the room's other threads too
	}
	if err != nil {
		return err
	}
	d.pauses.Reset()
	d.updateStatus(func(s *Status) { s.DeliveryError = "" })
	return d.save()
}

// show posts or edits message i. If that is refused, it tries again without the part's links,
// since messengers turn down addresses by rules that they do not publish.
func (d *deliverer) show(ctx context.Context, i int, part Part, limits []RateLimit) error {
	digest := part.digest()
	bare := part.Text.WithoutLinks()
	err := d.write(ctx, i, part)
	if isRefusal(err) && !slices.Equal(bare, part.Text) {
		if stopped := d.limiter.wait(ctx, limits); stopped != nil {
			return err
		}
		part.Text = bare
		err = d.write(ctx, i, part)
	}
	if err == nil {
		d.Posted[i].Digest = digest
	}
	return err
}

func (d *deliverer) write(ctx context.Context, i int, part Part) error {
	if i < len(d.Posted) {
		return d.messenger.Edit(ctx, d.Place, d.Posted[i].ID, part)
	}
	postCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(postShutdownTimeout, cancel) })
	defer stopWatching()
	id, err := d.messenger.Post(postCtx, d.Place, part)
	if err == nil {
		d.Posted = append(d.Posted, posted{ID: id})
		d.Posting = false
	}
	return err
}

// remove takes back message i, which is the last one.
func (d *deliverer) remove(ctx context.Context, i int) error {
	if err := d.messenger.Remove(ctx, d.Place, d.Posted[i].ID); err != nil {
		return err
	}
	d.Posted = d.Posted[:i]
	return nil
}

// save returns problem.ErrNotFound if the delivery has gone with its chat or its bot.
func (d *deliverer) save() error {
	saved, err := execute(d.app, `UPDATE bot_deliveries SET posted = {:posted}, posting = {:posting} WHERE id = {:id}`,
		dbx.Params{"id": d.ID, "posted": d.Posted, "posting": d.Posting})
	if err == nil && saved == 0 {
		return problem.ErrNotFound
	}
	return problem.Wrap(err, "save the delivery")
}
