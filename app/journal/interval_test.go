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
		{1200, 128, minGap, ms, 0},
		{1200, 2, 100 * ms, 10 * ms, 65 * ms},
		{1200, 2, 100 * ms, 80 * ms, 95 * ms}, // this commit's text is in already
		{1200, 2, 100 * ms, time.Hour, 75 * ms},
	} {
		interval := newCommitInterval(start, c.updates, c.cores)
		delay := interval.appendDelay(start.Add(c.now))
		if interval.gap != c.gap || delay != c.delay {
			t.Errorf("%+v: gap %s, delay %s", c, interval.gap, delay)
		}
	}
}
