// Package aisdk speaks the Vercel AI SDK's chat protocol on top of ordinary chats
// and tasks. The SDK makes up its own ids: a chat's is kept as its sessionKey, and
// a user message's as its clientId.
package aisdk

import (
	"context"
	"database/sql"
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

// Service answers the SDK's requests, always in the caller's own chats.
type Service struct {
	chats     *chat.Store
	replies   *reply.Runner
	sightings *sightings
}

// New returns a Service.
func New(chats *chat.Store, replies *reply.Runner) *Service {
	return &Service{chats, replies, newSightings()}
}

// Submit stores what a request asks for, and returns the task that answers it.
func (s *Service) Submit(user chat.Actor, r Request) (task string, err error) {
	prompt, err := r.prompt()
	if err != nil {
		return "", err
	}
	err = s.chats.For(user.ID).Transact(func(tx *chat.Store) error {
		session, err := openSession(tx, user, r)
		if err != nil {
			return err
		}
		prompt.Session = session.Id
		known, err := findPrompt(tx, session, prompt.ClientID)
		switch {
		case errors.Is(err, chat.ErrNotFound): // also a regenerate after a send that never arrived
		case err != nil:
			return err
		case r.Trigger == "regenerate-message":
			record, err := tx.Retake(user, chat.Retake{Prompt: known.Id})
			if err == nil {
				task = record.Id
			}
			return err
		case r.MessageID == "" && known.GetString("content") == prompt.Content: // a repeat
			task = known.GetString("task")
			return nil
		default: // an edit keeps its id
			prompt.Replaces = known.Id
		}
		message, err := tx.Send(user, prompt)
		if err == nil {
			task = message.GetString("task")
		}
		return err
	})
	return task, err
}

// Pending returns the task that a resuming client has to be sent, or "".
func (s *Service) Pending(user chat.Actor, chatID string) (string, error) {
	session, err := findSession(s.chats, user, chatID)
	var task *core.Record
	if err == nil {
		task, err = s.chats.Task(user, session.GetString("head"))
	}
	if err != nil {
		return "", ignoreNotFound(err)
	}
	if owed := s.sightings.resume(task.Id); owed || chat.IsUnfinished(task) {
		return task.Id, nil
	}
	return "", nil
}

// Stop cancels a chat's unfinished replies, or only the one given, and counts them.
func (s *Service) Stop(ctx context.Context, user chat.Actor, chatID, only string) (int, error) {
	session, err := findSession(s.chats, user, chatID)
	if err != nil {
		return 0, ignoreNotFound(err)
	}
	match := chat.Fields{"session": session.Id}
	if only != "" {
		match["id"] = only
	}
	tasks, err := s.chats.UnfinishedTasks(match)
	return len(tasks), errors.Join(err, s.replies.CancelAll(ctx, tasks))
}

// openSession finds or starts the request's chat, and gives it the agent asked for.
func openSession(tx *chat.Store, user chat.Actor, r Request) (*core.Record, error) {
	session, err := findSession(tx, user, r.ID)
	if errors.Is(err, chat.ErrNotFound) {
		return tx.StartSession(chat.Server, chat.Fields{"owner": user.ID, "sessionKey": r.ID, "agent": r.Agent})
	}
	if err != nil || r.Agent == "" {
		return session, err
	}
	return tx.UpdateSession(user, session.Id, chat.Fields{"agent": r.Agent})
}

func findSession(chats *chat.Store, user chat.Actor, chatID string) (*core.Record, error) {
	return newest(chats, chat.Sessions,
		dbx.HashExp{"owner": user.ID, "sessionKey": chatID},
		dbx.NewExp("channel = 'api' AND reported = FALSE AND sessionKey != ''"))
}

// findPrompt returns the user message that the client calls id. Its edits share that
// id, so it is the version on the current branch or, failing that, the latest.
func findPrompt(chats *chat.Store, session *core.Record, id string) (*core.Record, error) {
	latest, err := latestPrompt(chats, session.Id, id)
	if err != nil || latest.GetString("replaces") == "" {
		return latest, err
	}
	for node, err := range chats.Branch(session.Id, session.GetString("head")) {
		if err != nil || clientID(node) == id {
			return node, err
		}
	}
	return latest, nil
}

func latestPrompt(chats *chat.Store, session, id string) (*core.Record, error) {
	inChat := dbx.HashExp{"session": session, "role": chat.RoleUser}
	message, err := newest(chats, chat.Messages, inChat, dbx.HashExp{"clientId": id}, dbx.NewExp("clientId != ''"))
	if errors.Is(err, chat.ErrNotFound) { // one written in the web app goes by its own id
		return newest(chats, chat.Messages, inChat, dbx.HashExp{"id": id})
	}
	return message, err
}

func newest(chats *chat.Store, collection string, where ...dbx.Expression) (*core.Record, error) {
	record := &core.Record{}
	err := chats.App().RecordQuery(collection).AndWhere(dbx.And(where...)).OrderBy("rowid DESC").Limit(1).One(record)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, chat.ErrNotFound
	}
	return record, err
}

func ignoreNotFound(err error) error {
	if errors.Is(err, chat.ErrNotFound) {
		return nil
	}
	return err
}
