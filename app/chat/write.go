package chat

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// sessionKey is under which the context of a record's event has its session, to spare the hooks a query.
type sessionKey struct{}

// write saves a record in the store's transaction.
func (s *Store) write(ctx context.Context, record *core.Record) error {
	records.Announce(ctx, s.root, s.app, record)
	return records.Write(s.app, record)
}

func (s *Store) saveTask(task *Task) error {
	return problem.Wrap(s.write(context.Background(), task.Record), "save the task")
}

func (e *Edit) saveTask(task *Task) error {
	return problem.Wrap(e.write(e.eventContext(), task.Record), "save the task")
}

// insert saves a new message.
func (e *Edit) insert(message *Message) error {
	if len(message.GetUnsavedFiles("files")) > 0 { // from a superuser's form
		return e.app.Save(message)
	}
	if message.Id == "" {
		if e.idStem == "" {
			e.idStem = randomID()[:4]
		}
		message.Id = e.idStem + randomID()[len(e.idStem):]
	}
	return e.write(e.eventContext(), message.Record)
}

func (e *Edit) eventContext() context.Context {
	return context.WithValue(context.Background(), sessionKey{}, e.Session)
}

func randomID() string { return strings.ToLower(rand.Text()[:core.DefaultIdLength]) }
