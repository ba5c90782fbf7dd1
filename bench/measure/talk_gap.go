package measure

import "time"

// LongestGap is the longest that a reader waited for a reply's next token.
func (t *Talk) LongestGap() time.Duration { return Percentile(t.gaps, 100) }
