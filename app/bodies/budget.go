package bodies

import (
	"context"

	"github.com/pocketbase/pocketbase/tools/router"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/quota"
)

const (
	// parsingMemory is for all the requests that are being served, and memoryPerCaller for one caller's.
	parsingMemory   = 192 << 20
	memoryPerCaller = parsingMemory / 3
	// arrivingMemory is for all the bodies that are arriving, or waiting for their turn.
	arrivingMemory = 32 << 20
	// A request that takes less than smallCost never waits, and a body under smallBody never goes to disk.
	smallCost = 128 << 10
	smallBody = 16 << 10

	// Text is copied as it is buffered, decoded, stored and sent back. An empty JSON object becomes a map.
	costOfByte  = 6
	costOfValue = 256
)

// Cost estimates the memory that serving a request takes. Files past PocketBase's buffer go to disk.
func (s Size) Cost() int64 {
	return s.Text*costOfByte + s.Values*costOfValue + 2*min(s.Files, router.DefaultMaxMemory)
}

// IsSmall reports whether a body is served without a part of the Budget.
func (s Size) IsSmall() bool { return s.Cost() < smallCost }

// Budget shares memory among requests. A body takes its part only once it has arrived,
// so a slow sender keeps nobody waiting.
type Budget struct {
	*quota.Quota
	arriving *semaphore.Weighted
}

// NewBudget returns a budget of which nothing is taken.
func NewBudget() *Budget {
	return &Budget{quota.New(parsingMemory, memoryPerCaller), semaphore.NewWeighted(arrivingMemory)}
}

// Buffer returns how many bytes of an arriving body may be kept in memory; the rest belongs in
// a temporary file. The length is negative if it is unknown.
func (b *Budget) Buffer(length int64) (size int64, release func()) {
	if length < 0 {
		length = 1 << 20
	}
	if length <= smallBody || length > router.DefaultMaxMemory || !b.arriving.TryAcquire(length) {
		return smallBody, func() {}
	}
	return length, func() { b.arriving.Release(length) }
}

// Reserve waits until there is memory to serve a body of that size, both in all and in the caller's share.
func (b *Budget) Reserve(ctx context.Context, caller string, size Size) (release func(), err error) {
	if size.IsSmall() {
		return func() {}, nil
	}
	return b.Take(ctx, caller, size.Cost())
}
