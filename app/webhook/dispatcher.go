package webhook

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

// dispatcher starts attempts. Which are in flight is known only in memory, so a crash leaves them due.
type dispatcher struct {
	*Sender
	attempts sync.WaitGroup

	mu       sync.Mutex
	inFlight map[string][]string // the ids of deliveries, by webhook
}

// startDue starts what is due and has a free place, and returns how long it is until more falls due.
func (d *dispatcher) startDue(ctx context.Context) time.Duration {
	webhooks, err := records.All[Webhook](d.app, nil)
	if err != nil {
		d.app.Logger().Error("The webhooks cannot be read", "error", err)
		return databaseRetry
	}
	wait := longestSleep
	for _, webhook := range webhooks {
		wait = min(wait, d.startDueOf(ctx, webhook))
	}
	return wait
}

func (d *dispatcher) startDueOf(ctx context.Context, webhook *Webhook) time.Duration {
	// With the lock held over the read, no attempt can end unseen and so be started twice.
	d.mu.Lock()
	defer d.mu.Unlock()
	busy := d.inFlight[webhook.Id]
	if len(busy) == maxInFlight {
		return longestSleep
	}
	pending := dbx.And(dbx.HashExp{"webhook": webhook.Id}, dbx.NewExp(isPending))
	if len(busy) > 0 {
		pending = dbx.And(pending, dbx.Not(records.In("id", busy)))
	}
	next, err := records.Some[Delivery](d.app, pending, maxInFlight-len(busy), "nextAttemptAt")
	if err != nil {
		d.app.Logger().Error("A webhook's deliveries cannot be read", "webhook", webhook.Id, "error", err)
		return databaseRetry
	}

	for _, delivery := range next {
		if wait := time.Until(delivery.NextAttemptAt().Time()); wait > 0 {
			return wait
		}
		d.inFlight[webhook.Id] = append(d.inFlight[webhook.Id], delivery.Id)
		d.attempts.Go(func() {
			defer d.release(webhook.Id, delivery.Id)
			d.attempt(ctx, webhook, delivery)
		})
	}
	return longestSleep
}

func (d *dispatcher) release(webhook, delivery string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inFlight[webhook] = slices.DeleteFunc(d.inFlight[webhook], func(id string) bool { return id == delivery })
	if len(d.inFlight[webhook]) == 0 {
		delete(d.inFlight, webhook)
	}
	d.Wake()
}
