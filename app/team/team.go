// Package team is how people join and leave: invite links, accounts and groups from single
// sign-on, signing out everywhere, and the count of what goes with a deleted user.
package team

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Options configure single sign-on.
type Options struct {
	// Domains are those whose verified addresses get an account at their first sign-in.
	Domains []string
	// GroupsClaim names the claim that lists a person's groups. Without one, groups are left alone.
	GroupsClaim string
}

// Service lets people join and leave.
type Service struct {
	app    core.App
	writes *writequeue.Queue
	opts   Options
	open   access.Open
}

// New returns a Service.
func New(app core.App, writes *writequeue.Queue, opts Options) *Service {
	return &Service{app: app, writes: writes, opts: opts}
}
