package movein

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
)

// States of a Status.
const (
	idle      = "idle"
	uploading = "uploading"
	checking  = "checking"
	checked   = "checked"
	moving    = "moving"
	done      = "done"
	failed    = "failed"
)

// holdTime is how long a checked upload waits for an owner's word. It holds everyone's chats.
const holdTime = time.Hour

var (
	errBusy  = problem.Invalid("file", "another move is under way; wait for it, or stop it")
	errStale = problem.Invalid("id", "this upload is no longer waiting; upload the file again")
)

// Status is how the server's latest upload stands.
type Status struct {
	State string `json:"state"`
	// ID names the upload, so that what starts is the one whose dry run was read.
	ID   string `json:"id,omitempty"`
	File string `json:"file,omitempty"`
	// Done and Total count chats.
	Done   int     `json:"done"`
	Total  int     `json:"total"`
	Report *Report `json:"report,omitempty"`
	Error  string  `json:"error,omitempty"`
}

// Uploads takes one upload at a time through its dry run and, if an owner says so, its move.
type Uploads struct {
	mover   *Mover
	work    func(func(context.Context))
	explain func(error) string

	mu     sync.Mutex
	latest *upload
}

type upload struct {
	status Status // guarded by the lock of Uploads
	// start gets the login of the owner who starts the move.
	start chan *core.Record
	// stopped ends when an owner has stopped or replaced the upload.
	stopped context.Context
	stop    context.CancelFunc
}

// NewUploads returns Uploads that run in the background with work, and word their failures with explain.
func NewUploads(mover *Mover, work func(func(context.Context)), explain func(error) string) *Uploads {
	return &Uploads{mover: mover, work: work, explain: explain}
}

// Status tells of the latest upload since the server started.
func (u *Uploads) Status() Status {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.latest == nil {
		return Status{State: idle}
	}
	return u.latest.status
}

func (u *Uploads) update(up *upload, change func(*Status)) Status {
	u.mu.Lock()
	defer u.mu.Unlock()
	change(&up.status)
	return up.status
}

// Receive stores a file and begins its dry run. It takes the place of an upload that is waiting.
func (u *Uploads) Receive(name string, content io.Reader, accounts Accounts) (Status, error) {
	up, err := u.begin(clip(name, 200))
	if err != nil {
		return Status{}, err
	}
	path, err := u.store(up.stopped, content)
	if err != nil {
		u.end(up, nil, err)
		return Status{}, err
	}
	status := u.update(up, func(s *Status) { s.State = checking })
	u.work(func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(up.stopped, cancel)()
		report, err := u.process(ctx, up, path, accounts)
		u.end(up, report, err)
	})
	return status, nil
}

func (u *Uploads) begin(name string) (*upload, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if former := u.latest; former != nil {
		if state := former.status.State; state == uploading || state == checking || state == moving {
			return nil, errBusy
		}
		former.stop()
	}
	u.latest = &upload{
		status: Status{State: uploading, ID: core.GenerateDefaultRandomId(), File: name},
		start:  make(chan *core.Record, 1),
	}
	u.latest.stopped, u.latest.stop = context.WithCancel(context.Background())
	return u.latest, nil
}

func (u *Uploads) store(ctx context.Context, content io.Reader) (path string, err error) {
	if err := os.MkdirAll(u.mover.scratch(), 0o700); err != nil {
		return "", fmt.Errorf("make the temporary folder: %w", err)
	}
	file, err := os.CreateTemp(u.mover.scratch(), "move-in-")
	if err != nil {
		return "", fmt.Errorf("make a temporary file: %w", err)
	}
	size, err := io.Copy(file, webui.Watch(ctx, "the upload", io.LimitReader(content, importer.MaxFileBytes+1)))
	if size > importer.MaxFileBytes {
		err = importer.ErrTooLarge
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name()) // the next start clears what is left
	}
	return file.Name(), err
}

// process returns the report of the move, or nil if none was begun.
func (u *Uploads) process(ctx context.Context, up *upload, path string, accounts Accounts) (*Report, error) {
	defer os.Remove(path)
	source, err := u.mover.Open(ctx, webui.Location{Path: path, Sent: true})
	if err != nil {
		return nil, err
	}
	defer source.Close()

	opts := Options{DryRun: true, Accounts: accounts, OnProgress: func(done, total int) {
		u.update(up, func(s *Status) { s.Done, s.Total = done, total })
	}}
	plan, err := u.mover.Run(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	u.update(up, func(s *Status) { s.State, s.Report = checked, &plan })

	select {
	case opts.Login = <-up.start:
	case <-time.After(holdTime):
		return nil, errStale
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	opts.DryRun = false
	report, err := u.mover.Run(ctx, source, opts)
	return &report, err
}

func (u *Uploads) end(up *upload, report *Report, err error) {
	u.update(up, func(s *Status) {
		s.State, s.Report = done, report
		if err != nil {
			s.State, s.Error = failed, u.explain(err)
		}
	})
}

// Start begins the move of the upload with this id. If that has begun already, it changes nothing.
func (u *Uploads) Start(id string, login *core.Record) (Status, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	up := u.latest
	if up == nil || up.status.ID != id {
		return Status{}, errStale
	}
	switch status := &up.status; status.State {
	case checked:
		status.State, status.Done, status.Report = moving, 0, nil
		up.start <- login
	case moving, done:
	case failed:
		return Status{}, errStale
	default:
		return Status{}, problem.Invalid("id", "the dry run has not ended yet")
	}
	return up.status, nil
}

// Stop ends and forgets the upload with this id, if it is the latest. What it has moved in stays.
func (u *Uploads) Stop(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.latest != nil && u.latest.status.ID == id {
		u.latest.stop()
		u.latest = nil
	}
}
