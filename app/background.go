package app

import (
	"context"
	"sync"
)

// background is the work that must end before the database is closed.
type background struct {
	ctx     context.Context // ends when the process is asked to stop
	cancel  context.CancelFunc
	mu      sync.Mutex // orders new work against the wait for all of it
	running sync.WaitGroup
}

func newBackground() *background {
	ctx, cancel := context.WithCancel(context.Background())
	return &background{ctx: ctx, cancel: cancel}
}

// add counts one more piece of work, or returns context.Canceled after stop.
func (b *background) add() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.ctx.Err(); err != nil {
		return err
	}
	b.running.Add(1)
	return nil
}

// stop asks the work to end, and admits no more.
func (b *background) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cancel()
}

// Go runs work in the background. Its context ends at shutdown, and the database
// stays open until it returns. During shutdown, the work is not started.
func (a *App) Go(work func(ctx context.Context)) {
	b := a.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() == nil {
		b.running.Go(func() { work(b.ctx) })
	}
}

// Await is Go for a caller that waits for the outcome. During shutdown, that is context.Canceled.
func (a *App) Await(work func(ctx context.Context) error) error {
	if err := a.background.add(); err != nil {
		return err
	}
	defer a.background.running.Done()
	return work(a.background.ctx)
}
