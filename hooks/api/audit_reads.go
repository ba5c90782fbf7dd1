package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/review"
)

// This file records the reads of other people's chats, before anything of them is sent.

const (
	backupPattern      = "GET /api/backups/{key}"
	impersonatePattern = "POST " + collectionPattern + "impersonate/{id}"
)

// auditChat is the middleware for a route whose {id} is a chat's.
func (h *handlers) auditChat(e *core.RequestEvent) error {
	if err := h.app.RecordChatReads(e.Auth, audit.ReadChat, idOf(e)); err != nil {
		return err
	}
	return e.Next()
}

// auditTask is the middleware for a route whose {id} is a task's.
func (h *handlers) auditTask(e *core.RequestEvent) error {
	if err := h.app.RecordReadIn(e.Auth, chat.Tasks, idOf(e)); err != nil {
		return err
	}
	return e.Next()
}

// recordListing records a list or a search that has looked beyond the caller's own chats.
// What was searched for is left out, since it may well be a chat's text.
func (h *handlers) recordListing(e *core.RequestEvent, filter review.Filter) error {
	if !filter.ReachesOthers(actorOf(e)) {
		return nil
	}
	event := audit.Event{Action: audit.ListChats, Person: filter.Owner}
	if filter.Query != "" {
		event.Action = audit.SearchChats
	}
	return audit.RecordReads(h.app.App, e.Auth, event)
}

// bindCollectionReads covers PocketBase's own routes for the collections of chats.
func (h *handlers) bindCollectionReads() {
	recordOne := func(e *core.RecordRequestEvent) error {
		if err := h.app.RecordChatReads(e.Auth, audit.ReadChat, chat.SessionIDOf(e.Record)); err != nil {
			return err
		}
		return e.Next()
	}
	h.app.OnRecordViewRequest(access.ChatCollections...).BindFunc(recordOne)
	h.app.OnRecordsListRequest(access.ChatCollections...).BindFunc(func(e *core.RecordsListRequestEvent) error {
		if err := h.recordList(e); err != nil {
			return err
		}
		return e.Next()
	})
	h.app.OnFileDownloadRequest(access.ChatCollections...).BindFunc(func(e *core.FileDownloadRequestEvent) error {
		login := fileLogin(e.RequestEvent)
		if err := h.app.RecordChatReads(login, audit.ReadChat, chat.SessionIDOf(e.Record)); err != nil {
			return err
		}
		return e.Next()
	})
}

func (h *handlers) recordList(e *core.RecordsListRequestEvent) error {
	actor := actorOf(e.RequestEvent)
	if !actor.ReviewsChats() {
		return nil
	}
	// A count of rows that are not on the page tells what a filter has found in them, whoever's they are.
	reachesOthers := e.Result.TotalItems > len(e.Records)
	var chats []string
	for _, record := range e.Records {
		if e.Collection.Name != chat.Sessions {
			chats = append(chats, chat.SessionIDOf(record))
		} else if !actor.Owns(chat.AsSession(record).Access()) {
			reachesOthers = true
		}
	}
	if err := h.app.RecordChatReads(e.Auth, audit.ReadChat, chats...); err != nil || !reachesOthers {
		return err
	}
	return audit.RecordReads(h.app.App, e.Auth, audit.Event{Action: audit.ListChats})
}

// auditSuperusers is the middleware for the two routes that give a superuser chats without naming one.
func (h *handlers) auditSuperusers(e *core.RequestEvent) error {
	var (
		login *core.Record
		event audit.Event
	)
	switch e.Request.Pattern {
	case backupPattern:
		login, event = fileLogin(e), audit.Event{Action: audit.DownloadBackup, Target: e.Request.PathValue("key")}
	case impersonatePattern:
		login, event = e.Auth, audit.Event{Action: audit.Impersonate, Target: idOf(e), Person: idOf(e)}
	}
	if login != nil && login.IsSuperuser() {
		if err := audit.RecordReads(h.app.App, login, event); err != nil {
			return err
		}
	}
	return e.Next()
}

// fileLogin is whoever has the file token in the request's address, or nil. PocketBase keeps that to itself.
func fileLogin(e *core.RequestEvent) *core.Record {
	login, _ := e.App.FindAuthRecordByToken(e.Request.URL.Query().Get("token"), core.TokenTypeFile)
	return login
}
