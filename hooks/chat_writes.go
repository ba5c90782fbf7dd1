package hooks

import (
	"maps"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// chatWrite is a request to create or update a record, as PocketBase has parsed it.
type chatWrite struct {
	chats *chat.Store
	actor access.Actor
	// draft is what PocketBase would have saved, and submitted what the caller sent.
	draft     *core.Record
	submitted records.Fields
}

// bindChatWrites hands the collection API's writes to chats over to the store. None
// reaches PocketBase's own save, not even from the admin UI.
func bindChatWrites(a *app.App) {
	a.OnRecordCreateRequest(chat.Sessions).BindFunc(replaceSave(a, chatWrite.createSession))
	a.OnRecordUpdateRequest(chat.Sessions).BindFunc(replaceSave(a, chatWrite.updateSession))
	a.OnRecordCreateRequest(chat.Messages).BindFunc(replaceSave(a, chatWrite.createMessage))
	a.OnRecordUpdateRequest(chat.Messages).BindFunc(replaceSave(a, chatWrite.updateMessage))
	a.OnRecordCreateRequest(chat.Tasks).BindFunc(replaceSave(a, chatWrite.createTask))
	a.OnRecordUpdateRequest(chat.Tasks).BindFunc(replaceSave(a, chatWrite.updateTask))
	onSaveRequest(a, chat.FeedbackCollection, replaceSave(a, chatWrite.rate))
}

// replaceSave answers a request with the record that save returns, and calls no later handler.
func replaceSave(a *app.App, save func(chatWrite) (core.RecordProxy, error)) requestHook {
	return func(e *core.RecordRequestEvent) error {
		info, err := e.RequestInfo()
		if err != nil {
			return err
		}
		if info.Context == core.RequestInfoContextBatch {
			return e.BadRequestError("Chats cannot be written in a batch.", nil)
		}

		write := chatWrite{chats: a.Chats, actor: access.ActorOf(e.Auth), draft: e.Record, submitted: info.Body}
		saved, err := save(write)
		if err != nil {
			return httpx.APIError(err)
		}
		record := saved.ProxyRecord()
		// An admin who archives or rates someone else's chat is shown the record.
		if err := a.RecordChatReads(e.Auth, audit.ReadChat, chat.SessionIDOf(record)); err != nil {
			return err
		}
		if err := apis.EnrichRecord(e.RequestEvent, record); err != nil {
			return err
		}
		return e.JSON(http.StatusOK, record)
	}
}

func (w chatWrite) createSession() (core.RecordProxy, error) {
	fields := records.Fields{} // a body of null submits no map to write in
	maps.Copy(fields, w.submitted)
	fields["id"] = w.draft.Id
	return w.chats.StartSession(w.actor, fields)
}

func (w chatWrite) updateSession() (core.RecordProxy, error) {
	return w.chats.UpdateSession(w.actor, w.draft.Original().Id, w.submitted)
}

func (w chatWrite) createMessage() (core.RecordProxy, error) {
	message := chat.AsMessage(w.draft)
	role := message.Role()
	if w.actor == access.Server && role != "" {
		return message, w.chats.Import(message)
	}
	if role != "" && role != chat.RoleUser {
		return nil, problem.Invalid("role", "only the server writes %s messages", role)
	}
	return w.chats.Send(w.actor, chat.Prompt{
		ID:       message.Id,
		Session:  message.Session(),
		Parent:   message.Parent(),
		Agent:    cast.ToString(w.submitted["agent"]),
		Content:  message.Content(),
		Files:    message.UnsavedFiles(),
		Replaces: message.Replaces(),
	})
}

// updateMessage is reached by superusers alone.
func (w chatWrite) updateMessage() (core.RecordProxy, error) {
	message := chat.AsMessage(w.draft)
	err := w.chats.Edit(message.Stored().Session(), func(e *chat.Edit) error { return e.Amend(message) })
	return message, err
}

func (w chatWrite) createTask() (core.RecordProxy, error) {
	task := chat.AsTask(w.draft)
	return w.chats.StartTask(w.actor, chat.TaskRequest{
		ID:        task.Id,
		Prompt:    task.Prompt(),
		Continues: task.Continues(),
		Agent:     cast.ToString(w.submitted["agent"]),
	})
}

func (chatWrite) updateTask() (core.RecordProxy, error) {
	return nil, problem.Invalid("status", "only the server changes a task; cancel it or delete it instead")
}

func (w chatWrite) rate() (core.RecordProxy, error) {
	feedback := chat.AsFeedback(w.draft)
	// An update cannot move a rating to another message or author.
	subject := feedback
	if !feedback.IsNew() {
		subject = chat.AsFeedback(feedback.Original())
	}
	return w.chats.Rate(w.actor, chat.Rating{
		Message:        subject.Message(),
		Author:         subject.Author(),
		ExternalAuthor: subject.ExternalAuthor(),
		Source:         subject.Source(),
		Value:          feedback.UnroundedRating(),
		Comment:        feedback.Comment(),
	})
}
