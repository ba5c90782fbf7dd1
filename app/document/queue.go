package document

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"golang.org/x/sync/semaphore"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// pollInterval is how soon files that another process has queued are noticed, and work that failed is tried again.
	pollInterval = 5 * time.Second
	// readersOfKind is how many lines of one kind are read at once. The others take turns with them, file by file.
	readersOfKind = 4
)

// kind sorts files so that none waits for slower or less urgent ones.
type kind struct{ Attached, Large bool }

// line is one person's files of one kind, which are read in order.
type line struct {
	Owner           string
	Attached, Large bool
}

// writer is its name in the queue for the database's writer.
func (l line) writer() string { return fmt.Sprint("documents ", l) }

// queue reads the queued texts. They are rows, so none is forgotten in a crash.
type queue struct {
	library *Library
	queued  chan struct{}
	// served has the lines that a goroutine is reading.
	served sync.Map

	mu    sync.Mutex
	ended chan struct{} // closed when the next reading ends
}

func newQueue(library *Library) *queue {
	return &queue{library: library, queued: make(chan struct{}, 1), ended: make(chan struct{})}
}

func (q *queue) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	readers := map[kind]*semaphore.Weighted{}
	for ctx.Err() == nil {
		var lines []line
		err := q.library.app.DB().NewQuery(`
			SELECT DISTINCT owner, large, message != '' AS attached FROM document_texts
			WHERE state IN ('queued', 'reading')`).All(&lines)
		q.library.logFailure(ctx, "The queue of documents cannot be read", err)

		for _, waiting := range lines {
			k := kind{waiting.Attached, waiting.Large}
			if readers[k] == nil {
				readers[k] = semaphore.NewWeighted(readersOfKind)
			}
			turns := readers[k]
			if _, isServed := q.served.LoadOrStore(waiting, nil); !isServed {
				running.Go(func() { q.serve(ctx, waiting, turns) })
			}
		}
		select {
		case <-q.queued:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
}

// serve reads a line's files until there are none.
func (q *queue) serve(ctx context.Context, l line, turns *semaphore.Weighted) {
	var err error
	for more := true; more && err == nil; {
		more, err = q.readNext(ctx, l, turns)
	}
	q.served.Delete(l)
	q.library.logFailure(ctx, "A document is not yet read", err)
	if err == nil {
		wait.Signal(q.queued) // a file may have come since the last look
	}
}

func (q *queue) readNext(ctx context.Context, l line, turns *semaphore.Weighted) (found bool, err error) {
	if err := turns.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer turns.Release(1)
	defer q.announceEnd()

	// Only this goroutine reads the line, so a text that is being read has been cut short by a crash or a failure.
	for _, state := range []string{Reading, Queued} {
		texts, err := findTexts(q.library.app.DB(),
			`state = {:state} AND owner = {:owner} AND large = {:large} AND (message != '') = {:attached}
			ORDER BY id LIMIT 1`,
			dbx.Params{"state": state, "owner": l.Owner, "large": l.Large, "attached": l.Attached})
		if err != nil {
			return false, err
		}
		if len(texts) > 0 {
			r := &reading{Library: q.library, text: texts[0], line: l}
			return true, problem.Wrap(r.run(ctx), "text %d", r.text.ID)
		}
	}
	return false, nil
}

func (q *queue) announceEnd() {
	q.mu.Lock()
	defer q.mu.Unlock()
	close(q.ended)
	q.ended = make(chan struct{})
}

func (q *queue) nextEnd() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ended
}
