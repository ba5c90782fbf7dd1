package reply

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A request's text is in memory for as long as its reply runs. Its images never are.
const (
	// smallRequestBytes of text, some 150,000 tokens, need no reservation, and so never wait.
	smallRequestBytes = 512 << 10
	// sharedRequestBytes bounds the text of all larger requests together.
	sharedRequestBytes = 64 << 20
	// userRequestBytes is one user's part of that, which leaves room for another's largest request.
	userRequestBytes = sharedRequestBytes / 2

	noticeMemory = "Waiting for other large requests to finish"
)

// requestMemory is the room that large requests share, first come, first served.
type requestMemory struct {
	shared *semaphore.Weighted
	users  sync.Map // id → *semaphore.Weighted
}

func newRequestMemory() *requestMemory {
	return &requestMemory{shared: semaphore.NewWeighted(sharedRequestBytes)}
}

// reservation is the room that one request holds. The zero value holds none.
type reservation struct {
	pools []*semaphore.Weighted
	bytes int64
}

// reserve waits for room for the largest request, since a size is known only once
// the text is loaded. A user's requests queue among themselves before they queue with others'.
func (m *requestMemory) reserve(ctx context.Context, user string, setNotice func(string)) (reservation, error) {
	own, _ := m.users.LoadOrStore(user, semaphore.NewWeighted(userRequestBytes))
	r := reservation{bytes: maxRequestBytes}
	for _, pool := range []*semaphore.Weighted{own.(*semaphore.Weighted), m.shared} {
		if err := acquire(ctx, pool, r.bytes, func() { setNotice(noticeMemory) }); err != nil {
			r.release()
			return reservation{}, err
		}
		r.pools = append(r.pools, pool)
	}
	return r, nil
}

// release gives back all.
func (r *reservation) release() { r.keep(0) }

// keep gives back all but so many bytes.
func (r *reservation) keep(bytes int) {
	surplus := max(r.bytes-int64(bytes), 0)
	for _, pool := range r.pools {
		pool.Release(surplus)
	}
	r.bytes -= surplus
}

// acquire takes n from a pool, and first calls waiting if that takes time.
func acquire(ctx context.Context, pool *semaphore.Weighted, n int64, waiting func()) error {
	if pool.TryAcquire(n) {
		return nil
	}
	waiting()
	return pool.Acquire(ctx, n)
}
