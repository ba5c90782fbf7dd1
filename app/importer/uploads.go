package importer

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// States of a Status.
const (
	idle      = "idle"
	uploading = "uploading"
	running   = "running"
	done      = "done"
	failed    = "failed"
)

// Status is how a user's latest upload stands.
type Status struct {
	State string `json:"state"`
	File  string `json:"file,omitempty"`
	Progress
	Report *Report `json:"report,omitempty"`
	Error  string  `json:"error,omitempty"`
}

// Uploads imports the files that users send, one at a time for each user.
type Uploads struct {
	importer *Importer
	explain  func(error) string

	mu    sync.Mutex
	users map[string]*uploader
}

type uploader struct {
	turn   chan struct{}
	status Status
}

// NewUploads returns Uploads that word their failures with explain.
func NewUploads(importer *Importer, explain func(error) string) *Uploads {
	return &Uploads{importer: importer, explain: explain, users: map[string]*uploader{}}
}

// with runs fn on a user's state, under the lock.
func (u *Uploads) with(user access.Actor, fn func(*uploader)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.users[user.ID] == nil {
		u.users[user.ID] = &uploader{make(chan struct{}, 1), Status{State: idle}}
	}
	fn(u.users[user.ID])
}

// Status tells of the user's latest upload since the server started.
func (u *Uploads) Status(user access.Actor) (status Status) {
	u.with(user, func(up *uploader) { status = up.status })
	return status
}

// Import waits for the user's earlier uploads, receives the file, and imports it.
func (u *Uploads) Import(
	ctx context.Context, user access.Actor, workspace, name string, content io.Reader,
) (report Report, err error) {
	owned, err := u.importer.chats.OwnsWorkspace(user.ID, workspace)
	if err != nil {
		return report, err
	}
	if workspace != "" && !owned {
		return report, problem.Invalid("workspace", "there is no such workspace")
	}
	var turn chan struct{}
	u.with(user, func(up *uploader) { turn = up.turn })
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return report, ctx.Err()
	}
	name = clip(name, 200)
	setStatus := func(status Status) {
		status.File = name
		u.with(user, func(up *uploader) { up.status = status })
	}

	setStatus(Status{State: uploading})
	upload := scratch{dataDir: u.importer.app.DataDir()}
	defer upload.remove()
	file, err := upload.keep(ctx, io.LimitReader(content, MaxFileBytes+1))
	if broken, ok := errors.AsType[readError](err); ok {
		err = refusal("the upload broke off (%v); nothing was imported", broken)
	}
	if err == nil {
		report, err = u.importer.Run(ctx, Job{
			User: user, Workspace: workspace, Name: name, File: file,
			OnProgress: func(p Progress) { setStatus(Status{State: running, Progress: p}) },
		})
	}
	if err != nil {
		setStatus(Status{State: failed, Error: u.explain(err)})
	} else {
		setStatus(Status{State: done, Report: &report})
	}
	return report, err
}
