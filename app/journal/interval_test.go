package journal

import (
	"testing"
	"time"
)

func TestTheCommitIntervalGrowsWithTheLoadOnEachCore(t *testing.T) {
	const ms = time.Millisecond
	start := time.Now()
	for _, c := range []struct {
		updates, cores  int
		gap, now, delay time.Duration
	}{
		{1, 1, minGap, ms, 0},
		{10, 2, 10 * ms, ms, 0},
		{1200, 128, unseenGap, ms, 0},
		{1200, 4, 50 * ms, 0, 37500 * time.Microsecond},
		{600, 2, 50 * ms, 40 * ms, 47500 * time.Microsecond}, // this commit's text is in already
		{600, 2, 50 * ms, time.Hour, 37500 * time.Microsecond},
		{1200, 2, 120 * ms, 10 * ms, 80 * ms}, // a crowd
		{4000, 2, crowdedGap, 0, 375 * ms},
		{12000, 2, time.Second, 0, 750 * ms},
	} {
		interval := newCommitInterval(start, c.updates, c.cores)
		delay := interval.appendDelay(start.Add(c.now))
		if interval.gap != c.gap || delay != c.delay {
			t.Errorf("%+v: gap %s, delay %s", c, interval.gap, delay)
		}
	}
}
