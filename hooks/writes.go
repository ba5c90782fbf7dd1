package hooks

import (
	"errors"
	"maps"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
)

// write is a request to create or update a record, as PocketBase has parsed it.
type write struct {
	chats *chat.Store
	actor chat.Actor
	// draft is what PocketBase would have saved, and submitted what the caller sent.
	draft     *core.Record
	submitted chat.Fields
}

// bindWrites hands the collection API's writes to chats over to the store. None
// reaches PocketBase's own save, not even from the admin UI.
func bindWrites(a *app.App) {
	instead := func(do func(write) (*core.Record, error)) func(*core.RecordRequestEvent) error {
		return func(e *core.RecordRequestEvent) error {
			info, err := e.RequestInfo()
			if err != nil {
				return err
			}
			if info.Context == core.RequestInfoContextBatch {
				return e.BadRequestError("Chats cannot be written in a batch.", nil)
			}
			record, err := do(write{a.Chats, chat.ActorOf(e.Auth), e.Record, info.Body})
			if err != nil {
				return apiError(err)
			}
			if err := apis.EnrichRecord(e.RequestEvent, record); err != nil {
				return err
			}
			return e.JSON(http.StatusOK, record)
		}
	}
	a.OnRecordCreateRequest(chat.Sessions).BindFunc(instead(write.createSession))
	a.OnRecordUpdateRequest(chat.Sessions).BindFunc(instead(write.updateSession))
	a.OnRecordCreateRequest(chat.Messages).BindFunc(instead(write.createMessage))
	a.OnRecordUpdateRequest(chat.Messages).BindFunc(instead(write.updateMessage))
	a.OnRecordCreateRequest(chat.Tasks).BindFunc(instead(write.createTask))
	a.OnRecordUpdateRequest(chat.Tasks).BindFunc(instead(write.updateTask))
	a.OnRecordCreateRequest(chat.Feedback).BindFunc(instead(write.rate))
	a.OnRecordUpdateRequest(chat.Feedback).BindFunc(instead(write.rate))
	a.OnRecordDelete(chat.Agents).Bind(&hook.Handler[*core.RecordEvent]{
		Priority: -1, // before the agent's chats are left without one
		Func: before(a, func(chats *chat.Store, agent *core.Record) error {
			if agent.Id != chat.GuideID {
				return nil
			}
			return chats.HandOverGuideChats()
		}),
	})
	a.OnRecordDeleteRequest(chat.Sessions).Bind(&hook.Handler[*core.RecordRequestEvent]{
		Priority: 1, // after the check of who may delete
		Func:     func(e *core.RecordRequestEvent) error { return deleteUnlessUsed(a, e) },
	})
}

// deleteUnlessUsed lets a delete that has waited in an outbox lapse if the chat was used meanwhile.
func deleteUnlessUsed(a *app.App, e *core.RecordRequestEvent) error {
	query := paramsOf(e.RequestEvent)
	after := query.date("unlessUsedAfter")
	if query.err != nil {
		return apiError(query.err)
	}
	if after.IsZero() {
		return e.Next()
	}
	outer := e.App
	defer func() { e.App = outer }()
	err := outer.RunInTransaction(func(tx core.App) error {
		if err := a.Chats.In(tx).CheckUnused(e.Record.Id, after); err != nil {
			return err
		}
		e.App = tx
		return e.Next()
	})
	if errors.Is(err, chat.ErrUsedSince) {
		return e.Error(http.StatusConflict, err.Error(), nil)
	}
	return apiError(err)
}

func (w write) createSession() (*core.Record, error) {
	fields := chat.Fields{} // a body of null submits no map to write in
	maps.Copy(fields, w.submitted)
	fields["id"] = w.draft.Id
	return w.chats.StartSession(w.actor, fields)
}

func (w write) updateSession() (*core.Record, error) {
	return w.chats.UpdateSession(w.actor, w.draft.Original().Id, w.submitted)
}

func (w write) createMessage() (*core.Record, error) {
	role := w.draft.GetString("role")
	if w.actor == chat.Server && role != "" {
		return w.draft, w.chats.Import(w.draft)
	}
	if role != "" && role != chat.RoleUser {
		return nil, chat.Invalid("role", "only the server writes %s messages", role)
	}
	return w.chats.Send(w.actor, chat.Prompt{
		ID:       w.draft.Id,
		Session:  w.draft.GetString("session"),
		Parent:   w.draft.GetString("parent"),
		Agent:    cast.ToString(w.submitted["agent"]),
		Content:  w.draft.GetString("content"),
		Files:    w.draft.GetUnsavedFiles("files"),
		Replaces: w.draft.GetString("replaces"),
	})
}

// updateMessage is reached by superusers alone.
func (w write) updateMessage() (*core.Record, error) {
	return w.draft, w.chats.Edit(w.draft.Original().GetString("session"), func(e *chat.Edit) error { return e.Amend(w.draft) })
}

func (w write) createTask() (*core.Record, error) {
	return w.chats.Retake(w.actor, chat.Retake{
		ID:        w.draft.Id,
		Prompt:    w.draft.GetString("prompt"),
		Continues: w.draft.GetString("continues"),
		Agent:     cast.ToString(w.submitted["agent"]),
	})
}

func (write) updateTask() (*core.Record, error) {
	return nil, chat.Invalid("status", "only the server changes a task; cancel it or delete it instead")
}

func (w write) rate() (*core.Record, error) {
	// An update cannot move a rating to another message or author.
	subject := w.draft
	if !subject.IsNew() {
		subject = subject.Original()
	}
	return w.chats.Rate(w.actor, chat.Rating{
		Message:        subject.GetString("message"),
		Author:         subject.GetString("author"),
		ExternalAuthor: subject.GetString("externalAuthor"),
		Source:         subject.GetString("source"),
		Value:          w.draft.GetFloat("rating"),
		Comment:        w.draft.GetString("comment"),
	})
}
