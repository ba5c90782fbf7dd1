package hooks

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/expiry"
)

// sweepInterval leaves time to erase a chat within a minute of its deadline.
const sweepInterval = 20 * time.Second

// bindExpiry shows each quick chat's deadline, and sweeps those that have passed it.
func bindExpiry(a *app.App) {
	bindDisk(a)
	a.OnRecordEnrich(chat.Sessions).BindFunc(func(e *core.RecordEnrichEvent) error {
		a.Chats.ShowExpiry(e.Record)
		return e.Next()
	})

	sweep := func(ctx context.Context) {
		err := expiry.Sweep(ctx, a.Chats, time.Now())
		if err != nil && ctx.Err() == nil {
			a.Logger().Error("Quick chats were not swept", "error", err)
		}
	}
	// The job is there for superusers to run. Cron's shortest interval is too long to rely on.
	a.Cron().MustAdd("quickChatSweep", "*/10 * * * *", func() { a.Go(sweep) })
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		a.Go(func(ctx context.Context) {
			for ctx.Err() == nil {
				sweep(ctx)
				select {
				case <-time.After(sweepInterval):
				case <-ctx.Done():
				}
			}
		})
		return e.Next()
	})
}
