package journal

import "time"

const (
	// minGap lies between any two commits. A lone token is committed at once;
	// under load, many share a transaction.
	minGap = 5 * time.Millisecond
	// updatesPerCore bounds how many replies a second get new text. An update costs
	// a row and a write to each reader whatever its size, so a busy server keeps up
	// by passing on several tokens at a time.
	updatesPerCore = 6000
)

// commitInterval is the time from the start of one commit to the earliest start of the next.
type commitInterval struct {
	start time.Time
	gap   time.Duration
}

func newCommitInterval(start time.Time, updates, cores int) *commitInterval {
	gap := time.Second * time.Duration(updates) / time.Duration(updatesPerCore*cores)
	return &commitInterval{start, max(minGap, gap)}
}

// appendDelay is the time until the last quarter of an interval begins, which is left for
// all authors to append. It is zero unless the journal is busy.
func (i *commitInterval) appendDelay(now time.Time) time.Duration {
	if i == nil || i.gap == minGap {
		return 0
	}
	return i.gap - (now.Sub(i.start)+i.gap/4)%i.gap
}
