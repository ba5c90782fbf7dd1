package document

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	// embedBatch passages are sent and saved together, and turnPassages before another segment gets its turn.
	embedBatch   = 32
	turnPassages = 256

	firstRetry = time.Second
	lastRetry  = 30 * time.Second

	// questionTimeout is how long a search waits for its vector. After that, searches do without for slowPause.
	questionTimeout = 4 * time.Second
	slowPause       = 15 * time.Second
	// freshWait is how long after a new file a search may wait for that file's vectors.
	freshWait = 2 * time.Second

	// probe is a text that any working model takes.
	probe = "test"
)

// embedder gives the passages their vectors in the background. They are found by their words meanwhile.
type embedder struct {
	*Library
	woken chan struct{}

	mu         sync.Mutex
	idle       chan struct{} // closed once there is nothing to embed; nil while that is so
	busySince  time.Time
	cancelTurn context.CancelFunc
	failure    string
	slowUntil  time.Time
}

func newEmbedder(l *Library) *embedder {
	return &embedder{Library: l, woken: make(chan struct{}, 1), cancelTurn: func() {}}
}

func (e *embedder) locked(fn func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	fn()
}

// wake says that there may be passages to embed.
func (e *embedder) wake() {
	e.locked(func() {
		if e.idle == nil {
			e.idle, e.busySince = make(chan struct{}), time.Now()
		}
		wait.Signal(e.woken)
	})
}

// restart gives up on the model that has been in use.
func (e *embedder) restart() {
	e.wake()
	e.locked(func() {
		e.cancelTurn()
		e.failure, e.slowUntil = "", time.Time{}
	})
}

func (e *embedder) run(ctx context.Context) {
	pause := firstRetry
	for ctx.Err() == nil {
		turn, cancel := context.WithCancel(ctx)
		e.locked(func() { e.cancelTurn = cancel })
		worked, err := e.takeTurn(turn)
		switch {
		case turn.Err() != nil:
		case err != nil:
			e.noteFailure(err)
			wait.Sleep(turn, pause)
			pause = min(2*pause, lastRetry)
		case worked:
			e.locked(func() { e.failure = "" })
			pause = firstRetry
		default:
			e.rest(turn)
		}
		cancel()
	}
}

func (e *embedder) noteFailure(err error) {
	e.locked(func() {
		if e.failure == "" {
			e.app.Logger().Warn("Documents are not yet embedded, and are found by their words", "error", err)
		}
		e.failure = err.Error()
	})
}

// rest waits for work. It looks now and then, since a provider's address may have changed.
func (e *embedder) rest(ctx context.Context) {
	e.locked(func() {
		e.failure = ""
		if e.idle != nil && len(e.woken) == 0 {
			close(e.idle)
			e.idle = nil
		}
	})
	select {
	case <-e.woken:
	case <-time.After(lastRetry):
	case <-ctx.Done():
	}
}

// takeTurn embeds some of one segment's passages, and reports whether there was any to finish.
func (e *embedder) takeTurn(ctx context.Context) (bool, error) {
	chosen, err := e.embeddingModel()
	if err != nil || chosen.id == index.NoModel {
		return false, err
	}
	backlog, err := index.NextBacklog(e.app.DB(), chosen.id)
	if err != nil || backlog == nil {
		return false, err
	}
	transact := e.writer(ctx, "embed documents")
	for ids := range slices.Chunk(backlog.Passages[:min(len(backlog.Passages), turnPassages)], embedBatch) {
		vectors, err := e.embedPassages(ctx, chosen, ids)
		if err != nil {
			return false, err
		}
		err = transact(func(tx dbx.Builder) error { return index.SaveVectors(tx, chosen.id, ids, vectors) })
		if err != nil {
			return false, err
		}
	}
	return true, backlog.Publish(e.app.DB(), transact)
}

// embedPassages returns a vector for each id. It is nil for a passage that is blank, deleted or refused.
func (e *embedder) embedPassages(ctx context.Context, chosen embeddingModel, ids []int64) ([][]float32, error) {
	passages, err := passagesByID(e.app.DB(), ids)
	if err != nil {
		return nil, err
	}
	passages = slices.DeleteFunc(passages, func(p Passage) bool { return p.Text == "" })
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = p.Text
	}
	made, err := e.opts.Gateway.Embed(ctx, chosen.EmbeddingModel, texts)
	if isAboutText(err) {
		made, err = e.embedEach(ctx, chosen, texts)
	}
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(ids))
	for i, p := range passages {
		vectors[slices.Index(ids, p.ID)] = made[i]
	}
	return vectors, nil
}

// embedEach shortens the texts that the model refuses, since some servers do not cut what is too long.
// It gives up on a text only while the model takes others.
func (e *embedder) embedEach(ctx context.Context, chosen embeddingModel, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		for _, part := range []int{1, 2, 4, 8} {
			made, err := e.opts.Gateway.Embed(ctx, chosen.EmbeddingModel, []string{clip(text, len(text)/part+4)})
			if err == nil {
				vectors[i] = made[0]
				break
			}
			if isAboutText(err) {
				_, err = e.opts.Gateway.Embed(ctx, chosen.EmbeddingModel, []string{probe})
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return vectors, nil
}

func isAboutText(err error) bool {
	fault, isFault := errors.AsType[*model.Error](err)
	return isFault && (fault.Fault == model.Overflow || fault.MayBeAboutContent())
}

// embedQuestion returns no vector rather than an error, since a search by words is better than none.
func (e *embedder) embedQuestion(ctx context.Context, text string) ([]float32, index.Model) {
	var idle chan struct{}
	var slowUntil, freshUntil time.Time
	e.locked(func() { idle, slowUntil, freshUntil = e.idle, e.slowUntil, e.busySince.Add(freshWait) })
	chosen, err := e.embeddingModel()
	if err != nil || chosen.id == index.NoModel || time.Now().Before(slowUntil) {
		return nil, index.NoModel
	}

	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	vectors, err := e.opts.Gateway.Embed(ctx, chosen.EmbeddingModel, []string{text})
	if errors.Is(err, context.DeadlineExceeded) {
		e.locked(func() { e.slowUntil = time.Now().Add(slowPause) })
	}
	if err != nil {
		return nil, index.NoModel
	}
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(time.Until(freshUntil)):
		case <-ctx.Done():
		}
	}
	return vectors[0], chosen.id
}
