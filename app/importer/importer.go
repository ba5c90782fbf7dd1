// Package importer brings the exports of other chat apps, and Chatkeep's own, into
// a user's history. It holds one chat in memory at a time, and adds only what the
// user does not have, so an import that was cut short is simply run again.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

const whatToImport = "Import the zip that ChatGPT, Claude or Chatkeep gave you, its conversations.json, " +
	"or a JSON export from Open WebUI or LibreChat"

// Importer imports files.
type Importer struct {
	app    core.App
	chats  *chat.Store
	writes *writequeue.Queue
}

// New returns an Importer.
func New(app core.App, chats *chat.Store, writes *writequeue.Queue) *Importer {
	return &Importer{app, chats, writes}
}

// Progress is how far an import has come, in bytes of JSON.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	Chats int   `json:"chats"`
}

// Job is a file to import.
type Job struct {
	User access.Actor
	// Workspace takes the chats that name none of their own. Empty is the user's first.
	Workspace string
	Name      string
	File      *io.SectionReader
	// OnProgress is called often.
	OnProgress func(Progress)
	// Pause follows each transaction. Another process that waits to write gets its turn only then.
	Pause time.Duration
}

// run is an import under way.
type run struct {
	Job
	*Importer
	archive  archive
	report   Report
	progress Progress
	leftOut  leftOut
	folders  folderTally
	// unpacked holds the large files that are about to be stored.
	unpacked *scratch
	// ownAgentIDs gives the id that an own agent has here, by the slug that the file knows it by.
	ownAgentIDs map[string]string
	// libraryIDs gives the id that a document has here, by the one that the file knows it by.
	libraryIDs map[string]string
	// sawManifest means that the file lists Claude's downloads, instead of being one.
	sawManifest bool
	// onStart, if set, runs in the transaction that starts a chat's session.
	onStart func(tx core.App, session string) error
}

func (im *Importer) newRun(job Job) *run {
	r := &run{Job: job, Importer: im, archive: archive{scratch: &scratch{dataDir: im.app.DataDir()}}}
	r.report = Report{Skipped: []Skipped{}, Errors: []string{}, Warnings: []string{}, Notes: []string{}}
	r.unpacked = &scratch{dataDir: im.app.DataDir()}
	return r
}

// Run imports a file. If that is no export, or is past a limit, the error is a
// problem.InvalidError. Whatever was imported before an error stays.
func (im *Importer) Run(ctx context.Context, job Job) (Report, error) {
	r := im.newRun(job)
	defer r.archive.scratch.remove()
	defer r.unpacked.remove()
	if err := r.archive.open(ctx, job.Name, job.File); err != nil {
		return Report{}, err
	}
	for _, document := range r.archive.documents {
		r.progress.Total += document.Size
	}

	if err := r.checkOnePerson(ctx); err != nil {
		return Report{}, err
	}

	assets := format.NewAssets(r.archive.entries)
	if err := r.importFolderLists(ctx); err != nil {
		return r.report, err
	}
	// Documents and own agents go first, so that chats and the sources of replies can lead to them.
	if err := r.importLibraries(ctx, assets); err != nil {
		return r.report, err
	}
	if err := r.importSavedLists(ctx, assets); err != nil {
		return r.report, err
	}
	for _, document := range r.archive.documents {
		end := r.progress.Done + document.Size
		if err := r.readDocument(ctx, document, assets.In(path.Dir(document.Name))); err != nil {
			return r.report, err
		}
		r.progress.Done = end
		r.OnProgress(r.progress)
	}
	r.folders.addTo(&r.report)
	r.report.Errors = append(r.report.Errors, r.archive.faults...)
	r.report.Warnings = append(r.report.Warnings, r.leftOut.warnings(assets.Unused())...)
	r.report.Found = r.progress.Chats + len(r.report.Skipped)
	if len(r.report.Apps) == 0 {
		return Report{}, r.whyNoChats()
	}
	return r.report, nil
}

// readDocument imports the chats of one JSON file. Exports come with many that
// hold other things, so faults count only where chats were expected or seen.
func (r *run) readDocument(ctx context.Context, document format.File, assets *format.Assets) error {
	holdsChats := chatFile.MatchString(document.Name) || len(r.archive.documents) == 1
	file, err := document.Open()
	if err != nil {
		r.archive.fault(document.Name, err)
		return nil
	}
	defer file.Close()
	entries := newSplitter(watchedReader{ctx, file, func(bytes int) {
		r.progress.Done += int64(bytes)
		r.OnProgress(r.progress)
	}})

	var skipped []Skipped
	var fault error
	for position := 1; fault == nil; position++ {
		var e entry
		e, fault = entries.next()
		if e.text == "" {
			continue
		}
		recognised, err := r.readEntry(ctx, e, fault, assets)
		holdsChats = holdsChats || recognised
		if reason, ok := errors.AsType[skip](err); ok {
			title, id := format.Identify(e.text)
			skipped = append(
				skipped,
				Skipped{clip(title, 200), clip(id, 100), clip(document.Name, 300), position, reason.Error()},
			)
		} else if err != nil {
			return err
		}
		if len(r.report.Skipped)+len(skipped) > maxSkipped {
			if holdsChats {
				return errTooManySkipped
			}
			r.leftOut.addFile(document.Name)
			return nil
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if holdsChats {
		r.report.Skipped = append(r.report.Skipped, skipped...)
		if !errors.Is(fault, io.EOF) {
			r.archive.fault(document.Name, fault)
		}
		r.report.noteEncoding(document.Name, entries.decoder.Assumed())
	} else if len(skipped) > 0 {
		r.leftOut.addFile(document.Name)
	}
	return nil
}

// queue is where the import waits for the writer, apart from the user's own sends.
func (r *run) queue() string { return "import of " + r.User.ID }

func (r *run) transact(fn func(tx core.App) error) error {
	return r.writes.Transact(r.app, r.queue(), fn)
}

// skip is why one chat is left out. Any other error ends the import.
type skip struct{ error }

// readEntry imports one chat. fault is what ended the file in the middle of it.
func (r *run) readEntry(ctx context.Context, e entry, fault error, assets *format.Assets) (recognised bool, err error) {
	c, err := format.Read(e.text, assets)
	recognised = c.App != ""
	if recognised {
		r.report.noteApp(c.App)
	}
	switch {
	case e.tooLarge:
		return recognised, skip{ErrChatTooLarge}
	case fault != nil:
		return recognised, skip{errors.New("the file breaks off in it")}
	case err != nil:
		r.sawManifest = r.sawManifest || (!recognised && gjson.Get(e.text, "data_files").IsArray())
		return recognised, skip{err}
	}
	return true, r.importChat(ctx, c, r.save)
}

// importChat notes what a chat loses, around the function that saves it.
func (r *run) importChat(ctx context.Context, c format.Chat, save func(context.Context, format.Chat) error) error {
	if c.Strangers > 0 {
		r.report.warn(
			"%d of the messages in the chat %.200q: the sender is neither the user nor the assistant",
			c.Strangers,
			c.Title,
		)
	}
	if slices.ContainsFunc(c.Messages, isTooLong) {
		return skip{fmt.Errorf("one of its messages has more than %d MB of text", maxTextBytes>>20)}
	}
	err := save(ctx, c)
	if err == nil {
		r.progress.Chats++
		r.leftOut.addChat(c)
	}
	return err
}

func (r *run) whyNoChats() error {
	broken := slices.IndexFunc(r.report.Skipped, func(s Skipped) bool { return s.Reason != format.ErrNoChat.Error() })
	faults := r.archive.faults
	switch {
	case r.sawManifest:
		return refusal("this is Claude's list of downloads, not the chats. Open it, download conversations-000.zip " +
			"from the export_url that it gives, and import that zip")
	case len(faults) > 0:
		return refusal(
			"no chats could be read from %s. %s",
			strings.Join(faults[:min(len(faults), 3)], "; "),
			whatToImport,
		)
	case broken >= 0:
		s := r.report.Skipped[broken]
		return refusal("no chats could be read from %s, entry %d: %s", s.File, s.Position, s.Reason)
	case r.File.Size() == 0:
		return refusal("the file %s is empty. %s", r.Name, whatToImport)
	default:
		return refusal("there are no chats in %s. %s", r.Name, whatToImport)
	}
}

// ErrChatTooLarge is why a chat past the limits is skipped.
var ErrChatTooLarge = fmt.Errorf(
	"it is past the limit for one chat, which is %d MB of JSON with %d values",
	MaxChatBytes>>20,
	maxChatValues,
)
