package audit

import (
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// The actions that read other people's chats.
const (
	ReadChat       = "sessions.read"
	ExportChat     = "sessions.export"
	ListChats      = "sessions.list"
	SearchChats    = "sessions.search"
	WatchChats     = "sessions.watch"
	ReadFeed       = "feeds.read"
	ExportPerson   = "users.export"
	Impersonate    = "users.impersonate"
	DownloadBackup = "backups.download"
)

var readActions = []string{
	ReadChat, ExportChat, ListChats, SearchChats, WatchChats, ReadFeed, ExportPerson, Impersonate, DownloadBackup,
}

// repeatWindow is how long an entry stands for the same read by the same person, since pages and feed readers poll.
func repeatWindow(action string) time.Duration {
	if action == ReadFeed {
		return 24 * time.Hour
	}
	return time.Hour
}

// ChatEvent returns the read of a chat as an event. It reports false if the chat
// is the reader's own, or if they may not read it and so will be shown nothing.
func ChatEvent(reader access.Actor, action, id string, chat access.Chat) (Event, bool) {
	event := Event{Action: action, Target: id, Person: chat.Owner, Details: Details{"channel": chat.Channel}}
	return event, reader.CanRead(chat) && !reader.Owns(chat)
}

// RecordReads records those of the reads that are no repeats. A repeat costs one lookup, and no write.
// Callers record first and show afterwards, so what cannot be recorded is not shown.
func RecordReads(app core.App, login *core.Record, reads ...Event) error {
	reads, err := withoutRepeats(app, login, reads)
	if err != nil || len(reads) == 0 {
		return err
	}
	err = app.RunInTransaction(func(tx core.App) error {
		// A page makes its requests at once, and another may have got to the writer first.
		reads, err := withoutRepeats(tx, login, reads)
		if err != nil {
			return err
		}
		for _, read := range reads {
			if err := Record(tx, login, read); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && login.IsSuperuser() { // who needs the admin UI most when the disk is full
		app.Logger().Error("A superuser's read is not in the audit log", "action", reads[0].Action, "error", err)
		return nil
	}
	return err
}

func withoutRepeats(app core.App, login *core.Record, reads []Event) ([]Event, error) {
	var fresh []Event
	for _, read := range reads {
		since := records.Date(time.Now().Add(-repeatWindow(read.Action)))
		isRepeat, err := records.Exists(app, `
			SELECT 1 FROM audit INDEXED BY idx_audit_reads
			WHERE actor = ? AND target = ? AND action = ? AND created > ?
				AND person = ?`, login.Id, read.Target, read.Action, since, read.Person)
		if err != nil {
			return nil, problem.Wrap(err, "look for the same read in the audit log")
		}
		if !isRepeat {
			fresh = append(fresh, read)
		}
	}
	return fresh, nil
}
