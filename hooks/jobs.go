package hooks

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/expiry"
)

const (
	// sweepInterval leaves time to erase a quick chat within a minute of its deadline.
	sweepInterval = 20 * time.Second
	// retentionInterval is how late a chat may be deleted under retention.
	retentionInterval = time.Minute
	// onRequestOnly is the 31st of February, for a job that runs only when a superuser asks.
	onRequestOnly = "0 0 31 2 *"
)

// bindJobs starts the background work of the app's features with the server, and adds their cron jobs.
func bindJobs(a *app.App) {
	j := jobs{a}
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		a.Go(a.FinishDeletes)
		a.Go(every(sweepInterval, j.sweep))
		a.Go(every(retentionInterval, j.sweepRetention(false)))
		a.Go(a.Insights.Schedule)
		a.Go(func(ctx context.Context) { a.Ingest.SyncEvery(ctx, a.Config.SyncInterval) })
		a.Go(a.Bots.Run)
		a.Go(a.Webhooks.Run)
		return e.Next()
	})

	a.Cron().MustAdd("finishDeletes", "* * * * *", func() { a.Go(a.FinishDeletes) })
	a.Cron().MustAdd("webhookPrune", "17 * * * *", func() { a.Go(a.Webhooks.Prune) })
	a.Cron().MustAdd("visitorSweep", "43 * * * *", func() { a.Go(j.sweepVisitors) })
	// These are there for superusers to run. Each has a schedule of its own above,
	// because cron's shortest interval is too long, and it cannot express every interval.
	a.Cron().MustAdd("quickChatSweep", "*/10 * * * *", func() { a.Go(j.sweep) })
	a.Cron().MustAdd("insightBatch", onRequestOnly, j.startInsightBatch)
	a.Cron().MustAdd("retentionSweep", onRequestOnly, func() { a.Go(j.sweepRetention(true)) })
}

type jobs struct{ app *app.App }

// every returns work that runs job at once, and again after each pause.
func every(pause time.Duration, job func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		for ctx.Err() == nil {
			job(ctx)
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}
}

func (j jobs) sweepRetention(skipNotice bool) func(context.Context) {
	return func(ctx context.Context) {
		retention := expiry.Retention{App: j.app.App, Chats: j.app.Chats, Now: time.Now(), SkipNotice: skipNotice}
		if err := retention.Sweep(ctx); err != nil && ctx.Err() == nil {
			j.app.Logger().Error("Chats past their retention were not swept", "error", err)
		}
	}
}

func (j jobs) sweepVisitors(ctx context.Context) {
	if err := j.app.Keys.SweepVisitors(ctx, time.Now()); err != nil && ctx.Err() == nil {
		j.app.Logger().Error("Visitors without chats were not swept", "error", err)
	}
}

func (j jobs) sweep(ctx context.Context) {
	err := expiry.Sweep(ctx, j.app.App, j.app.Chats, time.Now())
	if err != nil && ctx.Err() == nil {
		j.app.Logger().Error("Quick chats were not swept", "error", err)
	}
	err = j.app.OpenAI.Sweep(ctx, time.Now())
	if err != nil && ctx.Err() == nil {
		j.app.Logger().Error("Replies that were not to be stored are not yet deleted", "error", err)
	}
}

func (j jobs) startInsightBatch() {
	if err := j.app.Insights.Start(); err != nil {
		j.app.Logger().Error("The insight batch did not start", "error", err)
	}
}
