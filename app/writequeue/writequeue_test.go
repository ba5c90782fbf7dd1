package writequeue

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAUserWaitsOnlyForTheirOwnWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q Queue
		leave := q.Enter("ann")
		entered := make(chan struct{})
		go func() {
			q.Enter("ann")(0)
			close(entered)
		}()
		q.Enter("bob")(0)

		synctest.Wait()
		select {
		case <-entered:
			t.Fatal("two of one user's writes had their turn at once")
		default:
		}
		leave(0)
		<-entered
		if len(q.lines) > 0 {
			t.Errorf("%d lines are left", len(q.lines))
		}
	})
}

func TestALongWriteGivesWayToOthers(t *testing.T) {
	for name, c := range map[string]struct {
		held, wantPause time.Duration
		othersWait      bool
	}{
		"long, with others waiting":  {time.Second, time.Second, true},
		"long, alone":                {time.Second, 0, false},
		"short, with others waiting": {40 * time.Millisecond, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var q Queue
			if c.othersWait {
				defer q.Enter("bob")(0)
			}
			q.Enter("ann")(c.held)
			start := time.Now()
			q.Enter("ann")(0)
			if pause := time.Since(start); pause != c.wantPause {
				t.Errorf("%s: the next write waited %s, want %s", name, pause, c.wantPause)
			}
		})
	}
}
