package app

import (
	"context"
	"errors"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
)

// RecordChatReads puts it in the audit log that a login, which may be nil, is about to be shown
// these chats. Their own are left out, as are those that they cannot read. A member costs no query.
func (a *App) RecordChatReads(login *core.Record, action string, sessionIDs ...string) error {
	reader := access.ActorOf(login)
	if !reader.ReviewsChats() {
		return nil
	}
	var reads []audit.Event
	for _, id := range slices.Compact(slices.Sorted(slices.Values(sessionIDs))) {
		chat, err := a.Chats.Access(context.Background(), id)
		if errors.Is(err, problem.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if event, isOfOthers := audit.ChatEvent(reader, action, id, chat); isOfOthers {
			reads = append(reads, event)
		}
	}
	return audit.RecordReads(a.App, login, reads...)
}

// RecordReadIn is RecordChatReads for the chat that a record is part of, if there is such a record.
func (a *App) RecordReadIn(login *core.Record, collection, id string) error {
	if !access.ActorOf(login).ReviewsChats() {
		return nil
	}
	session, err := a.Chats.FindSessionID(collection, id)
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	return a.RecordChatReads(login, audit.ReadChat, session)
}
