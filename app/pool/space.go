package pool

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Large and small requests each have spaceBytes, so that no small one waits behind large ones.
const (
	spaceBytes        = 256 << 20
	largeRequestBytes = 1 << 20
)

// space bounds what requests take of NATS's memory. Were they to fill it, no worker
// could write, and so none of them would ever end.
type space struct {
	large, small *semaphore.Weighted
}

func newSpace() space {
	return space{large: semaphore.NewWeighted(spaceBytes), small: semaphore.NewWeighted(spaceBytes)}
}

// reserve returns once there is room for a request of this size. It calls onWait first if there is none yet.
func (s space) reserve(ctx context.Context, size int, onWait func()) (release func(), err error) {
	room, share := s.small, int64(min(size, spaceBytes))
	if size > largeRequestBytes {
		room = s.large
	}
	if !room.TryAcquire(share) {
		onWait()
		if err := room.Acquire(ctx, share); err != nil {
			return nil, err
		}
	}
	return func() { room.Release(share) }, nil
}
