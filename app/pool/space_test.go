package pool

import (
	"context"
	"testing"
)

func TestRequestsCannotFillNATS(t *testing.T) {
	s := newSpace()
	fits := func(size int) (release func()) {
		ctx, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		release, _ = s.reserve(ctx, size, giveUp)
		return release
	}

	releaseHuge := fits(2 * spaceBytes)
	if releaseHuge == nil || fits(largeRequestBytes+1) != nil {
		t.Fatal("a request beyond the limit must go, and go alone among the large")
	}
	for i := range spaceBytes / largeRequestBytes {
		if fits(largeRequestBytes) == nil {
			t.Fatalf("small request %d waits", i)
		}
	}
	if fits(1) != nil {
		t.Error("small requests have no limit")
	}
	releaseHuge()
	if fits(largeRequestBytes+1) == nil {
		t.Error("a request that has ended still takes room")
	}
}
