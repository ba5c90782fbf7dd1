package bots

import (
	"context"
	"errors"
	"slices"
	"time"
)

// postShutdownTimeout is how long a shutdown waits to learn the id of a message being posted.
const postShutdownTimeout = 5 * time.Second

// syncMessage waits for the rate limits, and then makes message i match the draft as it is by then.
func (d *deliverer) syncMessage(ctx context.Context, i int) error {
	isPost := i == len(d.Posted)
	limits := d.messenger.RateLimits(d.Place, isPost)
	if err := d.limiter.wait(ctx, limits); err != nil {
		return err
	}
	parts, now, err := d.parts()
	if err != nil || d.firstOutdated(parts, now) != i {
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
