package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/tools/types"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// A message may have come without its files: from conversations.json alone, or from
// one part of an export. A later import that holds more of them completes it.

// completeAll reports whether it gave files to any message that the session has already.
func (r *run) completeAll(ctx context.Context, c format.Chat, session string) (completed bool, err error) {
	before := r.report.Files
	for _, m := range c.Messages {
		if err := cmp.Or(ctx.Err(), r.complete(c, session, m)); err != nil {
			return false, err
		}
	}
	return r.report.Files > before, nil
}

func (r *run) complete(c format.Chat, session string, m format.Message) error {
	held := countHeld(m.Files)
	if held == 0 {
		return nil
	}
	id := importedID(session, m.Key)
	known, err := r.chats.Message(access.Server, id)
	if errors.Is(err, problem.ErrNotFound) {
		return nil
	}
	if err != nil || known.Session() != session || fileCount(known) >= held {
		return err
	}
	loaded, err := r.loadAttachments(c, []format.Message{m})
	files := loaded[m.Key]
	if err != nil || !files.improveOn(known) {
		return err
	}

	chats := r.chats.For(r.queue())
	discardUnused, err := chats.Upload(known, files.kept)
	if err != nil {
		return saveError(c, err)
	}
	defer discardUnused()

	var added int
	err = chats.Edit(session, func(e *chat.Edit) error {
		message, err := e.Message(access.Server, id)
		if err != nil || !files.improveOn(message) { // another process may have been first
			return err
		}
		added = len(files.kept) - fileCount(message)
		message.SetContent(m.Content)
		message.SetData(nil) // without the notes of what was missing
		if m.Native != nil {
			message.SetData(types.JSONRaw(m.Native.Data))
		}
		message.SetFiles(known.Files())
		files.noteIn(message)
		return e.AmendUploaded(message)
	})
	if refused, ok := errors.AsType[*problem.InvalidError](err); ok {
		return skip{fmt.Errorf("its attachments could not be added: %w", refused)}
	}
	if err != nil {
		return saveError(c, err)
	}
	r.report.Files += added
	time.Sleep(r.Pause)
	return nil
}

// countHeld is how many of a message's files the export can give it, judged without unpacking any.
func countHeld(files []format.File) (held int) {
	for _, file := range files {
		if file.Open != nil && file.Size <= chat.MaxFileBytes {
			held++
		}
	}
	return min(held, chat.MaxFiles)
}

func fileCount(message *chat.Message) int { return len(message.Files()) }

// improveOn reports whether these are more files than the message has, and lack none that it has.
func (a attachments) improveOn(message *chat.Message) bool {
	lacked := gjson.Get(message.Data(), "attachments.#.name").Array()
	wouldBeLost := func(name string) bool {
		return !slices.ContainsFunc(lacked, func(earlier gjson.Result) bool { return earlier.Str == name })
	}
	has := fileCount(message)
	return len(a.kept) > has && (has == 0 || !slices.ContainsFunc(a.missing, wouldBeLost))
}
