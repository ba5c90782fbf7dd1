package app

import (
	"context"
	"sync"
)

// workers is the work that must end before the database is closed.
type workers struct {
	ctx     context.Context // ends when the process is asked to stop
	cancel  context.CancelFunc
	mu      sync.Mutex // orders new workers against the wait for all of them
	running sync.WaitGroup
}

func newWorkers() *workers {
	ctx, cancel := context.WithCancel(context.Background())
	return &workers{ctx: ctx, cancel: cancel}
}

// add counts one more worker, or returns context.Canceled after stop.
func (w *workers) add() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.ctx.Err(); err != nil {
		return err
	}
	w.running.Add(1)
	return nil
}

// stop asks the workers to end, and admits no more.
func (w *workers) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancel()
}

// Go runs work in the background. Its context ends at shutdown, and the database
// stays open until it returns. During shutdown, the work is not started.
func (a *App) Go(work func(ctx context.Context)) {
	w := a.workers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() == nil {
		w.running.Go(func() { work(w.ctx) })
	}
}

// Await is Go for a caller that waits for the outcome. During shutdown, that is context.Canceled.
func (a *App) Await(work func(ctx context.Context) error) error {
	if err := a.workers.add(); err != nil {
		return err
	}
	defer a.workers.running.Done()
	return work(a.workers.ctx)
}
