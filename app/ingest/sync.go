package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// SyncEvery syncs now and then at each interval, until ctx ends.
func (s *Service) SyncEvery(ctx context.Context, interval time.Duration) {
	for s.source != nil && interval > 0 {
		if result := s.run(ctx, nil); len(result.Failures) > 0 && ctx.Err() == nil {
			s.db.app.Logger().Warn("Some transcripts were not synced", "failures", result.Failures)
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}

// Sync reads the transcripts that have changed: all for an admin, and a member's own.
func (s *Service) Sync(ctx context.Context, auth *core.Record) (Result, error) {
	switch {
	case s.source == nil:
		return Result{}, problem.Invalid("source", "there are no transcripts to sync: CHATKEEP_TRANSCRIPTS is not set")
	case access.ActorOf(auth).IsAdmin():
		return s.run(ctx, nil), ctx.Err()
	default:
		return s.run(ctx, access.AsUser(auth)).forMember(), ctx.Err()
	}
}

// run waits its turn, and goes through one member's transcripts or, with nil, all.
// Those who wait for the same thing share one run.
func (s *Service) run(ctx context.Context, member *access.User) Result {
	scope := ""
	if member != nil {
		scope = member.Id
	}
	result, _, _ := s.waiting.Do(scope, func() (any, error) {
		s.turn.Lock()
		defer s.turn.Unlock()
		s.waiting.Forget(scope) // from here on, a caller's change could be missed

		r := &run{Service: s, StartedAt: types.NowDateTime(), Failures: []Problem{}, Warnings: []Problem{}}
		s.showProgress(r.Result)
		if err := r.syncAll(ctx, member); err != nil {
			r.Failures = addProblem(r.Failures, "", fmt.Sprintf("%s cannot be read: %v", s.source, err))
		}
		r.FinishedAt = types.NowDateTime()
		s.showEnd(r.Result, member == nil)
		return r.Result, nil
	})
	return result.(Result)
}

// run is one pass over the source.
type run struct {
	*Service
	Result
}

func (r *run) syncAll(ctx context.Context, member *access.User) error {
	files, err := r.source.list(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f file) bool {
		n, ok := nameAt(f.path)
		if !ok && f.err != nil {
			r.Failures = addProblem(r.Failures, f.path, f.err.Error())
		}
		return !ok || (member != nil && !n.belongsTo(member))
	})
	r.Files = len(files)
	if r.Files == 0 {
		r.Notice = fmt.Sprintf("No transcripts were found. "+
			"Looked for %s/agents/*/data/sessions/{channel}:{user}.jsonl", r.source)
	}
	// This puts a thread's archives first, oldest first, and so its events in order.
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })

	known, err := r.lastReads()
	if err != nil {
		return err
	}
	skips := func(f file) bool { return f.err != nil || known[f.path].Version == f.version }
	changed := &readAhead{source: r.source, waiting: slices.DeleteFunc(slices.Clone(files), skips)}
	defer changed.discard()
	for _, f := range files {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.showProgress(r.Result)
		count, last := &r.Unchanged, known[f.path]
		if !skips(f) {
			count = &r.Read
			last, f.err = r.syncFile(ctx, f, changed)
		}
		switch {
		case f.err != nil:
			count, r.Failures = &r.Failed, addProblem(r.Failures, f.path, f.err.Error())
		case last.Failure != "":
			count, r.Failures = &r.Failed, addProblem(r.Failures, f.path, last.Failure)
		case last.Warning != "":
			r.Warnings = addProblem(r.Warnings, f.path, last.Warning)
		}
		*count++
	}
	return nil
}

// lastRead is what came of the latest read of a file. Its faults are repeated in each
// result until the file changes, or a run on the timer would hide them from the admin.
type lastRead struct{ Path, Version, Failure, Warning string }

// syncFile notes the file's version last, so that a read that fails or is cut short is repeated.
func (r *run) syncFile(ctx context.Context, f file, changed *readAhead) (lastRead, error) {
	content, err := changed.next(ctx)
	if err != nil {
		return lastRead{}, err
	}
	defer content.Close()

	n, _ := nameAt(f.path)
	defer r.threads.lock(n)()
	t := &transcript{file: content}
	if err := r.merge(ctx, n, t); err != nil {
		return lastRead{}, err
	}

	read := lastRead{Path: f.path, Version: f.version}
	read.Failure, read.Warning = t.faults()
	_, err = r.db.app.DB().NewQuery(`
		REPLACE INTO transcript_files VALUES ({:path}, {:version}, {:failure}, {:warning})`).
		Bind(dbx.Params{"path": read.Path, "version": read.Version, "failure": read.Failure, "warning": read.Warning}).
		Execute()
	return read, err
}

func (r *run) lastReads() (map[string]lastRead, error) {
	var rows []lastRead
	err := r.db.app.DB().NewQuery(`SELECT * FROM transcript_files`).All(&rows)
	lastReads := make(map[string]lastRead, len(rows))
	for _, row := range rows {
		lastReads[row.Path] = row
	}
	return lastReads, err
}
