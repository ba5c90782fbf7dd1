package insight

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
)

const (
	batchSize = 25

	// A failing chat waits twice as long after each try.
	firstBackOff = 10 * time.Minute
	maxBackOff   = 7 * 24 * time.Hour
	errorLength  = 1000
)

// Run is how a batch went, or is going.
type Run struct {
	StartedAt  types.DateTime `json:"startedAt"`
	FinishedAt types.DateTime `json:"finishedAt"`
	// Chats is how many the batch set out to do.
	Chats   int `json:"chats"`
	Written int `json:"written"`
	Failed  int `json:"failed"`
	// Stopped says that an admin ended the batch. Error is the failure that ended it, if one did.
	Stopped bool   `json:"stopped"`
	Error   string `json:"error"`
}

// Schedule starts a batch at every interval while batches are on, until ctx ends.
func (a *Analyst) Schedule(ctx context.Context) {
	// The first comes early, or a server that restarts often would never get to it.
	pause := min(a.interval(), time.Minute)
	for {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		pause = a.interval()
		enabled, _, err := a.settings()
		if err == nil && enabled {
			err = a.Start()
		}
		if err != nil && !errors.Is(err, ErrNoAgent) {
			a.app.Logger().Error("The insight batch did not start", "error", err)
		}
	}
}

// Start begins a batch, unless one is under way.
func (a *Analyst) Start() error {
	writer, err := a.writer()
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopRun != nil {
		return nil
	}
	run := &Run{StartedAt: types.NowDateTime()}
	ctx, stop := context.WithCancel(context.Background())
	a.run, a.stopRun = run, stop
	a.opts.Go(func(server context.Context) {
		defer context.AfterFunc(server, stop)()
		defer stop()
		err := a.batch(ctx, writer, run)
		a.withLock(func() {
			run.FinishedAt = types.NowDateTime()
			run.Stopped = ctx.Err() != nil
			a.stopRun = nil
			if err != nil {
				run.Error = err.Error()
				a.app.Logger().Error("The insight batch has stopped", "error", err)
			}
		})
	})
	return nil
}

// Stop ends the batch under way, if there is one, and its call to the model.
func (a *Analyst) Stop() {
	a.withLock(func() {
		if a.stopRun != nil {
			a.stopRun()
		}
	})
}

func (a *Analyst) withLock(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *Analyst) batch(ctx context.Context, writer *agent.Agent, run *Run) error {
	ids, err := a.due()
	if err != nil {
		return err
	}
	a.withLock(func() { run.Chats = len(ids) })
	for _, id := range ids {
		// A batch takes minutes, in which a chat may be taken up again, summarized or deleted.
		due, err := a.isDue(id)
		if err != nil {
			return err
		}
		failure := problem.ErrNotFound
		if due {
			failure = a.summarize(ctx, writer, id)
		}
		switch {
		case failure == nil:
			a.withLock(func() { run.Written++ })
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being stopped is no fault of the chat's
		case usage.IsExceeded(failure):
			return failure
		case errors.Is(failure, problem.ErrNotFound):
			a.withLock(func() { run.Chats-- })
		default:
			a.withLock(func() { run.Failed++ })
			if err := a.noteFailure(id, failure); problem.IgnoreNotFound(err) != nil {
				return fmt.Errorf("note a chat's failure: %w", err)
			}
			if isDenied(failure) {
				return failure
			}
		}
	}
	return nil
}

// isDenied reports a failure that would be the same for every chat.
func isDenied(err error) bool {
	failure, ok := errors.AsType[*model.Error](err)
	return ok && (failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden)
}

// noteFailure sends a chat to the back of the queue, and unless the key was at fault
// makes it wait. A denial counts too, since some providers answer 403 to a single chat's content.
func (a *Analyst) noteFailure(id string, cause error) error {
	return a.chats.Edit(id, func(e *chat.Edit) error {
		failures := e.Session.SummaryFailures()
		e.Session.SetSummaryFailures(failures + 1)
		e.Session.SetSummaryError(oneLine(cause.Error(), errorLength))
		if !isDenied(cause) {
			e.Session.SetSummaryRetryAt(types.NowDateTime().Add(backOff(failures, cause)))
		}
		return nil
	})
}

func backOff(earlierFailures int, cause error) time.Duration {
	pause := firstBackOff << min(earlierFailures, 16)
	if failure, ok := errors.AsType[*model.Error](cause); ok {
		pause = max(pause, failure.RetryAfter)
	}
	return min(pause, maxBackOff)
}
