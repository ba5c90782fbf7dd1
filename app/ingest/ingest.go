// Package ingest brings in the chats of outside agents: whole from their
// transcripts (Sync), and ahead of those from their live signals (Report).
//
// An event is stored once, and its place follows from what is known about it rather
// than from when it came. So signals and syncs may come in any order, and again.
package ingest

import (
	"path/filepath"
	"sync"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/singleflight"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

// Service takes in what outside agents report.
type Service struct {
	db      database
	source  source // nil when none is set
	threads threadLocks

	turn    sync.Mutex // held for a run
	waiting singleflight.Group

	mu     sync.Mutex
	status Status
}

// New returns a Service that syncs from the source in the settings, if there is one.
func New(app core.App, chats *chat.Store, writes *writequeue.Queue, c config.Config) *Service {
	s := &Service{db: database{chats.For(syncWriter), app, writes}}
	if name, prefix := c.TranscriptsBucket(); name != "" {
		scratch := func() string { return filepath.Join(app.DataDir(), core.LocalTempDirName) }
		s.source = bucket{c, name, prefix, scratch}
	} else if c.Transcripts != "" {
		s.source = folder(c.Transcripts)
	}
	if s.source != nil {
		s.status = Status{Enabled: true, Source: s.source.String(), IntervalSeconds: c.SyncInterval.Seconds()}
	}
	return s
}

// database is the chats together with this package's own tables, in a transaction or outside any.
type database struct {
	chats  *chat.Store
	app    core.App
	writes *writequeue.Queue
}

func (db database) in(tx core.App) database { return database{db.chats.In(tx), tx, db.writes} }

// syncWriter is the name under which a sync waits for the database's writer.
const syncWriter = "sync"

func (db database) transact(writer string, fn func(tx database) error) error {
	return db.writes.Transact(db.app, writer, func(tx core.App) error { return fn(db.in(tx)) })
}

// threadLocks keep signals out of a thread while one of its transcripts is merged,
// which takes several transactions.
type threadLocks struct{ held sync.Map }

func (l *threadLocks) lock(n name) (unlock func()) {
	released := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(n.thread(), released)
		if !taken {
			return func() {
				l.held.Delete(n.thread())
				close(released)
			}
		}
		<-other.(chan struct{})
	}
}
