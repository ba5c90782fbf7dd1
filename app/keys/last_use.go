package keys

import (
	"context"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// saveInterval is how often a key's last use is written at most, and so how much of it a restart can lose.
const saveInterval = time.Minute

// uses knows when each key was last used. No request waits for that to be written.
type uses struct {
	app    core.App
	goWork func(func(context.Context))

	mu    sync.Mutex
	byKey map[string]use
}

type use struct{ last, saved time.Time }

func newUses(app core.App, goWork func(func(context.Context))) *uses {
	return &uses{app: app, goWork: goWork, byKey: map[string]use{}}
}

func (u *uses) note(key string, now time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	saved := u.byKey[key].saved
	if now.Sub(saved) >= saveInterval {
		saved = now
		u.goWork(func(context.Context) { u.save(key, now) })
	}
	u.byKey[key] = use{last: now, saved: saved}
}

// save goes round the record's hooks, to which a changed key is a reason to end its streams.
func (u *uses) save(key string, at time.Time) {
	update := u.app.DB().Update(access.Keys, dbx.Params{"lastUsedAt": records.Date(at)}, dbx.HashExp{"id": key})
	if _, err := update.Execute(); err != nil {
		u.app.Logger().Warn("A key's last use was not saved", "key", key, "error", err)
	}
}

func (u *uses) last(key *keyRecord) types.DateTime {
	u.mu.Lock()
	defer u.mu.Unlock()
	if known, ok := u.byKey[key.Id]; ok {
		return records.Date(known.last)
	}
	return key.LastUsedAt()
}

func (u *uses) forget(key string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.byKey, key)
}
