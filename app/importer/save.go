package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// A transaction takes only so much, because it holds up the end of every reply.
const (
	batchMessages = 50
	batchBytes    = 256 << 10
)

// maxTextBytes is what a message's text fields can hold.
const maxTextBytes = 16 << 20

func isTooLong(m format.Message) bool { return max(len(m.Content), len(m.Reasoning)) > maxTextBytes }

// save adds what the user does not have of a chat.
func (r *run) save(ctx context.Context, c format.Chat) error {
	if here, err := r.hasOriginal(c); here || err != nil {
		r.report.Unchanged++
		return err
	}
	c, err := r.followMoves(c)
	if err != nil {
		return err
	}
	session, err := r.findSession(r.app, c)
	if err != nil {
		return err
	}
	outcome := &r.report.Imported
	fresh := c.Messages
	if session != "" {
		fresh, err = lacking(r.app, session, fresh, importedID)
		if err != nil {
			return err
		}
		completed, err := r.completeAll(ctx, c, session)
		if err != nil {
			return err
		}
		moved, err := r.completeFolder(c, session)
		if err != nil {
			return err
		}
		outcome = &r.report.Updated
		if len(fresh) == 0 && !completed && !moved {
			outcome = &r.report.Unchanged
		}
	}

	for len(fresh) > 0 || session == "" {
		size := batchSize(fresh)
		session, err = r.saveBatch(c, session, fresh[:size])
		if err != nil {
			return err
		}
		fresh = fresh[size:]
		time.Sleep(r.Pause)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	*outcome++
	return r.noteWorkspace(session)
}

// noteWorkspace lets the report lead to the chats.
func (r *run) noteWorkspace(sessionID string) error {
	if r.report.Workspace != "" {
		return nil
	}
	session, err := r.chats.Session(access.Server, sessionID)
	if err == nil {
		r.report.Workspace = session.Workspace()
	}
	if errors.Is(err, problem.ErrNotFound) {
		return nil
	}
	return err
}

func batchSize(messages []format.Message) int {
	var bytes int64
	for i, m := range messages {
		if i == batchMessages || bytes >= batchBytes {
			return i
		}
		bytes += int64(len(m.Content) + len(m.Reasoning))
		for _, file := range m.Files {
			bytes += min(file.Size, batchBytes)
		}
		for _, call := range m.Calls {
			bytes += int64(len(call.Arguments) + len(call.Result) + len(call.Files)*batchBytes)
		}
	}
	return len(messages)
}

// saveBatch adds messages to a chat's session, which it starts if there is none.
func (r *run) saveBatch(c format.Chat, session string, batch []format.Message) (string, error) {
	files, err := r.loadAttachments(c, batch)
	if err != nil {
		return "", err
	}
	// Files are stored ahead of their transaction, under ids that follow from the session's.
	planned := cmp.Or(session, core.GenerateDefaultRandomId())
	withFiles := map[string]*chat.Message{}
	for _, m := range batch {
		if len(files[m.Key].kept) == 0 {
			continue
		}
		message, err := r.newMessage(planned, m)
		if err != nil {
			return "", err
		}
		discardUnused, err := r.chats.For(r.queue()).Upload(message, files[m.Key].kept)
		if err != nil {
			return "", saveError(c, err)
		}
		defer discardUnused()
		withFiles[m.Key] = message
	}

	err = r.transact(func(tx core.App) (err error) {
		// Another process may be importing the same file, so what is new is decided only in here.
		if session == "" {
			session, err = r.findOrStartSession(tx, c, planned)
			if err != nil || session != planned {
				return err
			}
		}
		batch, err = lacking(tx, session, batch, importedID)
		if err != nil {
			return err
		}
		return r.chats.In(tx).Edit(session, func(e *chat.Edit) error { return r.add(e, c, batch, files, withFiles) })
	})
	if err != nil {
		return "", saveError(c, err)
	}
	if session != planned { // that process has started the session, so the ids are others
		return r.saveBatch(c, session, batch)
	}
	r.report.Messages += len(batch)
	for _, m := range batch {
		for _, a := range append([]attachments{files[m.Key]}, files[m.Key].ofCalls...) {
			r.report.Files += len(a.kept)
			r.report.MissingFiles += len(a.missing)
		}
	}
	return session, nil
}

// saveError tells a fault of one chat from one that ends the import.
func saveError(c format.Chat, err error) error {
	if errors.Is(err, problem.ErrNotFound) {
		return skip{errors.New("it was deleted during the import")}
	}
	if invalid, ok := errors.AsType[validation.Errors](err); ok {
		return skip{fmt.Errorf("it has values that cannot be stored (%w)", invalid)}
	}
	return fmt.Errorf("save the chat %.100q: %w", c.Title, err)
}

// add moves the head to the export's when that arrives, unless the user has taken
// the chat further here.
func (r *run) add(
	e *chat.Edit, c format.Chat, batch []format.Message,
	files map[string]attachments, withFiles map[string]*chat.Message,
) error {
	head := e.Session.Head()
	for _, m := range batch {
		if err := r.addMessage(e, m, files[m.Key], withFiles[m.Key]); err != nil {
			return err
		}
	}
	hasHead := slices.ContainsFunc(batch, func(m format.Message) bool { return m.Key == c.Head })
	if hasHead && !r.wasContinued(e, head) {
		head = importedID(e.Session.Id, c.Head)
	}
	if head != "" {
		e.Session.SetHead(head)
	}
	setDates(e.Session, c)
	return nil
}

// addMessage takes the message that was made for the upload of its files, or nil if it has none.
func (r *run) addMessage(e *chat.Edit, m format.Message, files attachments, message *chat.Message) (err error) {
	if message == nil {
		message, err = r.newMessage(e.Session.Id, m)
		if err != nil {
			return err
		}
	}
	files.noteIn(message)
	if err := r.setSources(e, message, m.Sources); err != nil {
		return err
	}
	if err := e.Add(message); err != nil {
		return err
	}
	if err := r.addToolCalls(e, message, m.Calls, files.ofCalls); err != nil {
		return err
	}
	return r.rate(e, message.Id, m.Native)
}

// wasContinued reports whether the head is a reply that was asked for here. Such a one has a task.
func (r *run) wasContinued(e *chat.Edit, head string) bool {
	_, err := e.Task(r.User, head)
	return err == nil
}
