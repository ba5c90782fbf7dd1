package importer

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Feed imports chats and documents that its caller reads, one at a time and for any user.
// A problem.InvalidError of its methods is a fault of that one chat or document.
type Feed struct {
	run    *run
	dryRun bool
}

// NewFeed returns a Feed, which must be closed. In a dry run it only counts. pause is as in Job.
func (im *Importer) NewFeed(dryRun bool, pause time.Duration) *Feed {
	r := im.newRun(Job{Pause: pause})
	r.archive.room = math.MaxInt64
	return &Feed{r, dryRun}
}

// Close returns what was added and left out. The report does not list the chats that were refused.
func (f *Feed) Close() Report {
	r := f.run
	r.unpacked.remove()
	r.folders.addTo(&r.report)
	r.report.Warnings = append(r.leftOut.warnings(0), r.report.Warnings...)
	return r.report
}

// Has reports whether the user has the chat, from any earlier import.
func (f *Feed) Has(user access.Actor, c format.Chat) (bool, error) {
	f.run.User = user
	c, err := f.run.followMoves(c)
	if err != nil {
		return false, err
	}
	session, err := f.run.findSession(f.run.app, c)
	return session != "", err
}

// AddChat adds what the user lacks of a chat. If that is all of it, onStart runs in the transaction that starts it.
func (f *Feed) AddChat(
	ctx context.Context, user access.Actor, c format.Chat, onStart func(tx core.App, session string) error,
) error {
	r := f.run
	r.User, r.onStart = user, onStart
	save := r.save
	if f.dryRun {
		save = r.count
	}
	err := r.importChat(ctx, c, save)
	if reason, ok := errors.AsType[skip](err); ok {
		return refusal("%v", reason)
	}
	return err
}

// count reports what save would do, as far as that shows without opening a file.
func (r *run) count(_ context.Context, c format.Chat) error {
	c, err := r.followMoves(c)
	if err != nil {
		return err
	}
	session, err := r.findSession(r.app, c)
	if err != nil {
		return err
	}
	fresh, err := lacking(r.app, session, c.Messages, importedID)
	if err != nil {
		return err
	}
	gained, err := r.countGainedFiles(session, c.Messages)
	if err != nil {
		return err
	}
	for _, m := range fresh {
		held := countHeld(m.Files)
		r.report.Files += held
		r.report.MissingFiles += min(len(m.Files)-held, maxMissingNames)
	}
	r.report.Files += gained
	r.report.Messages += len(fresh)
	switch {
	case session == "":
		r.report.Imported++
	case len(fresh)+gained > 0:
		r.report.Updated++
	default:
		r.report.Unchanged++
	}
	return nil
}

// countGainedFiles counts the files that a session's messages came without, and would now get.
func (r *run) countGainedFiles(session string, messages []format.Message) (gained int, err error) {
	hasNone := func(m format.Message) bool { return session == "" || countHeld(m.Files) == 0 }
	for _, m := range slices.DeleteFunc(slices.Clone(messages), hasNone) {
		known, err := r.chats.Message(access.Server, importedID(session, m.Key))
		if err == nil {
			gained += max(countHeld(m.Files)-fileCount(known), 0)
		} else if !errors.Is(err, problem.ErrNotFound) {
			return 0, err
		}
	}
	return gained, nil
}

// AddDocument puts a file in a library. A dry run only checks that it would be taken.
func (f *Feed) AddDocument(at document.Place, file format.File) error {
	r := f.run
	r.unpacked.remove()
	loaded, err := r.load(file, documentFiles, 0)
	if unreadable, ok := errors.AsType[readError](err); ok {
		return refusal("%v", unreadable)
	}
	if err != nil {
		return err
	}
	loaded.OriginalName = file.Name
	if f.dryRun {
		return document.CheckFormat(loaded)
	}
	defer time.Sleep(r.Pause)
	_, err = document.Add(r.app, at, loaded)
	return err
}
