package openai

import (
	"context"
	"errors"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// What is deleted of a call that is not to be stored.
const (
	// expiresWithChat is for a chat that holds only such calls. It goes once its last reply is old enough.
	expiresWithChat = "chat"
	// expiresAlone is for a call in a stored chat.
	expiresAlone = "reply"
)

func expiryOf(c Call, ifTemporary string) string {
	if c.Temporary {
		return ifTemporary
	}
	return ""
}

// Remove deletes a reply, the input that only it used, and its chat if nothing else is in that. It checks no access.
func (s *Service) Remove(task string) error { return s.chats.DeleteReply(task) }

// Sweep deletes what was not to be stored, if its time was up at now. One failure does not keep the rest.
func (s *Service) Sweep(ctx context.Context, now time.Time) error {
	limit := now.Add(-retryWindow)
	s.claims.forgetBefore(limit)
	s.refused.forgetBefore(now.Add(-refusalWindow))

	var due []struct{ Task, Session, Expires string }
	err := s.app.DB().NewQuery(`
		SELECT task, session, expires FROM openai_calls CROSS JOIN tasks ON tasks.id = task WHERE expires != ''
		GROUP BY iif(expires = {:chat}, session, task)
		HAVING min(completedAt) != '' AND max(completedAt) <= {:limit} ORDER BY max(completedAt)`).
		Bind(dbx.Params{"chat": expiresWithChat, "limit": records.Date(limit)}).All(&due)
	failures := problem.Wrap(err, "list the calls that are not to be stored")
	for _, call := range due {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case call.Expires == expiresWithChat:
			err = s.deleteIdleChat(call.Session, limit)
		default:
			err = s.Remove(call.Task)
		}
		failures = errors.Join(failures, problem.Wrap(problem.IgnoreNotFound(err), "task %s", call.Task))
	}
	return failures
}

// deleteIdleChat checks again, since the conversation may have gone on after it was listed.
func (s *Service) deleteIdleChat(id string, limit time.Time) error {
	return s.writes.Transact(s.app, "sweep", func(tx core.App) error {
		inUse, err := records.Exists(tx,
			`SELECT 1 FROM tasks WHERE session = ? AND (completedAt = '' OR completedAt > ?)`, id, records.Date(limit))
		if err != nil || inUse {
			return err
		}
		chats := s.chats.In(tx)
		session, err := chats.Session(access.Server, id)
		if err != nil {
			return err
		}
		return chats.DeleteSession(session)
	})
}
