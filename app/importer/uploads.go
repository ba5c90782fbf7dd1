package importer

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/chatkeep/chatkeep/app/chat"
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
	chats   *chat.Store
	explain func(error) string

	mu    sync.Mutex
	users map[string]*uploader
}

type uploader struct {
	turn   chan struct{}
	status Status
}

// NewUploads returns Uploads that word their failures with explain.
func NewUploads(chats *chat.Store, explain func(error) string) *Uploads {
	return &Uploads{chats: chats, explain: explain, users: map[string]*uploader{}}
}

// with runs fn on a user's state, under the lock.
func (u *Uploads) with(user chat.Actor, fn func(*uploader)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.users[user.ID] == nil {
		u.users[user.ID] = &uploader{make(chan struct{}, 1), Status{State: idle}}
	}
	fn(u.users[user.ID])
}

// Status tells of the user's latest upload since the server started.
func (u *Uploads) Status(user chat.Actor) (status Status) {
	u.with(user, func(up *uploader) { status = up.status })
	return status
}

// Import waits for the user's earlier uploads, receives the file, and imports it.
func (u *Uploads) Import(ctx context.Context, user chat.Actor, workspace, name string, content io.Reader) (report Report, err error) {
	owned, err := u.chats.OwnsWorkspace(user.ID, workspace)
	if err != nil {
		return report, err
	}
	if workspace != "" && !owned {
		return report, chat.Invalid("workspace", "there is no such workspace")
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
	tell := func(status Status) {
		status.File = name
		u.with(user, func(up *uploader) { up.status = status })
	}

	tell(Status{State: uploading})
	upload := scratch{dataDir: u.chats.App().DataDir()}
	defer upload.remove()
	file, err := upload.keep(ctx, io.LimitReader(content, MaxFileBytes+1))
	if broken, ok := errors.AsType[readError](err); ok {
		err = refusal("the upload broke off (%v); nothing was imported", broken)
	}
	if err == nil {
		report, err = Run(ctx, u.chats, Job{User: user, Workspace: workspace, Name: name, File: file, Tell: func(p Progress) {
			tell(Status{State: running, Progress: p})
		}})
	}
	if err != nil {
		tell(Status{State: failed, Error: u.explain(err)})
	} else {
		tell(Status{State: done, Report: &report})
	}
	return report, err
}
