package journal

import "time"

// The gap between two commits grows with the number of replies that the first has updated. An update costs
// a row, a read and a write to each reader whatever its size, so a busy server passes on several tokens at a time.
const (
	// minGap lies between any two commits. A lone token is committed at once.
	minGap = 5 * time.Millisecond
	// Up to unseenGap, which is one frame of a screen, each update adds gapPerUpdate. That spares the disk most syncs.
	gapPerUpdate = time.Millisecond
	unseenGap    = 16 * time.Millisecond
	// updatesPerCore bounds how many replies a second get new text.
	updatesPerCore = 6000
	// Beyond crowdPerCore replies, their tokens leave ever less time for updates and for new replies
	// to start. So the gap grows with the square of their number, up to crowdedGap.
	crowdPerCore = 500
	crowdedGap   = 500 * time.Millisecond
)

// commitInterval is the time from the start of one commit to the earliest start of the next.
type commitInterval struct {
	start time.Time
	gap   time.Duration
}

func newCommitInterval(start time.Time, updates, cores int) *commitInterval {
	n := time.Duration(updates)
	unseen := min(unseenGap, n*gapPerUpdate)
	bounded := n * time.Second / time.Duration(updatesPerCore*cores)
	crowded := min(crowdedGap, n*bounded/time.Duration(crowdPerCore*cores))
	return &commitInterval{start, max(minGap, unseen, bounded, crowded)}
}

// appendDelay is the time until the last quarter of an interval begins, which is left for
// all authors to append. It is zero unless the journal is busy.
func (i *commitInterval) appendDelay(now time.Time) time.Duration {
	if i == nil || i.gap <= unseenGap {
		return 0
	}
	return i.gap - (now.Sub(i.start)+i.gap/4)%i.gap
}
