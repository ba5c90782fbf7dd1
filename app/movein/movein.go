// Package movein brings a whole Open WebUI to this server: its people, groups, models, prompts,
// knowledge and chats. A move only adds. It remembers each thing that it has brought, so it can be
// run again after a crash or a month later, and leaves alone whatever has been changed here since.
package movein

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// writer is where a move waits for the database's writer.
const writer = "move in"

// Mover moves Open WebUIs in.
type Mover struct {
	app      core.App
	chats    *chat.Store
	writes   *writequeue.Queue
	importer *importer.Importer
}

// New returns a Mover.
func New(app core.App, chats *chat.Store, writes *writequeue.Queue, im *importer.Importer) *Mover {
	return &Mover{app, chats, writes, im}
}

// Open takes a copy of an Open WebUI's data, which the caller must close.
func (mv *Mover) Open(ctx context.Context, at webui.Location) (*webui.Source, error) {
	return webui.Open(ctx, at, mv.scratch())
}

// scratch is the part of the data folder that backups leave out and a start clears.
func (mv *Mover) scratch() string { return filepath.Join(mv.app.DataDir(), core.LocalTempDirName) }

// Options say how to move.
type Options struct {
	// DryRun reads everything and writes nothing.
	DryRun bool
	// Accounts names those that are not to be found by address alone.
	Accounts Accounts
	// Login is whom the audit log names. It is nil for a command.
	Login *core.Record
	// Pause follows each transaction. Another process that waits to write gets its turn only then.
	Pause time.Duration
	// OnProgress is called after each chat.
	OnProgress func(done, total int)
}

// move is a run under way. Its maps go by Open WebUI's ids, and lack what is not here.
type move struct {
	*Mover
	Options
	source *webui.Source
	team   *webui.Team
	feed   *importer.Feed
	report Report

	people map[string]*person
	groups map[string]string
	agents map[string]string
	// providers has "" for a connection that has none here.
	providers map[*webui.Connection]string
	// planned holds the keys and the names that a dry run would have taken.
	planned map[string]bool
	// usedUploads are the ids of the files that a chat or a library has.
	usedUploads map[string]bool
}

// Run adds what this server lacks. What it has added before an error stays, and is in the report.
func (mv *Mover) Run(ctx context.Context, source *webui.Source, opts Options) (Report, error) {
	team, err := source.ReadTeam(ctx)
	if err != nil {
		return Report{}, err
	}
	m := &move{
		Mover: mv, Options: opts, source: source, team: team, feed: mv.importer.NewFeed(opts.DryRun, opts.Pause),
		report: newReport(opts.DryRun, source.Notes, team.LeftOut),
		people: map[string]*person{}, groups: map[string]string{}, agents: map[string]string{},
		providers: map[*webui.Connection]string{}, planned: map[string]bool{}, usedUploads: map[string]bool{},
	}
	for _, step := range []func(context.Context) error{
		m.movePeople, m.moveGroups, m.moveModels, m.movePrompts, m.moveKnowledge, m.moveChats, m.countUnusedUploads,
	} {
		if err = step(ctx); err != nil {
			break
		}
	}
	m.report.finish(m.feed.Close())
	return m.report, cmp.Or(err, m.audit())
}

func (m *move) audit() error {
	r := m.report
	if m.DryRun || !r.AddsAnything() {
		return nil
	}
	details := audit.Details{}
	for _, row := range r.rows() {
		details[row.field] = strconv.Itoa(row.Added)
	}
	return audit.Record(m.app, m.Login, audit.Event{Action: "users.import", TargetName: "Open WebUI", Details: details})
}

func (m *move) countUnusedUploads(ctx context.Context) error {
	all, err := m.source.CountUploads(ctx)
	m.report.leaveOutKind("uploads that no chat or library here has", all-len(m.usedUploads))
	return err
}
