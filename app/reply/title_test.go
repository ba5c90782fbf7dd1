package reply

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chatkeep/chatkeep/app/writequeue"
)

func TestATitleGivesWayToRepliesButNotForEver(t *testing.T) {
	for name, c := range map[string]struct {
		writers           int
		busyFor, wantWait time.Duration
	}{
		"a few users write": {3, time.Minute, 0},
		"a burst":           {100, 2*time.Second - time.Millisecond, 2 * time.Second},
		"a lasting load":    {100, time.Minute, maxTitleDelay},
	} {
		synctest.Test(t, func(t *testing.T) {
			writes := new(writequeue.Queue)
			for user := range c.writers {
				leave := writes.Enter(fmt.Sprint(user))
				time.AfterFunc(c.busyFor, func() { leave(0) })
			}
			r := &Runner{ctx: context.Background(), opts: Options{Writes: writes}}
			start := time.Now()
			r.giveWay(start.Add(maxTitleDelay))
			if waited := time.Since(start); waited != c.wantWait {
				t.Errorf("with %s, a title waited %v", name, waited)
			}
		})
	}
}
