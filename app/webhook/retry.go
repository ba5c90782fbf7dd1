package webhook

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// retryDelays are the pauses after each failed attempt. They add up to more than a weekend.
var retryDelays = []time.Duration{
	2 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 24 * time.Hour, 24 * time.Hour,
}

const longestRetryAfter = 24 * time.Hour

// retryDelay returns the pause after this many attempts, or false if there is to be no other.
func (o outcome) retryDelay(attempts int) (time.Duration, bool) {
	if o.status == http.StatusGone || attempts > len(retryDelays) {
		return 0, false
	}
	delay := retryDelays[max(attempts, 1)-1]
	delay += rand.N(delay / 10) // so that deliveries that failed together do not come back together
	return max(delay, askedDelay(o.retryAfter)), true
}

// askedDelay reads a Retry-After header in either of its forms. One that is not valid asks for nothing.
func askedDelay(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), longestRetryAfter)
	}
	return 0
}
