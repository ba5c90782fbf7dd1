package aisdk

import (
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const newestFirst = "rowid DESC"

// findSession returns the user's chat that the client calls chatID.
func findSession(app core.App, user access.Actor, chatID string) (*chat.Session, error) {
	return records.First[chat.Session](app, dbx.And(
		dbx.HashExp{"owner": user.ID, "sessionKey": chatID},
		dbx.NewExp("channel = 'api' AND reported = FALSE AND sessionKey != ''"),
	), newestFirst)
}

// findPrompt returns the user message that the client calls id. Its edits share that
// id, so it is the version on the current branch or, failing that, the latest.
func findPrompt(app core.App, chats *chat.Store, session *chat.Session, id string) (*chat.Message, error) {
	latest, err := latestPrompt(app, session.Id, id)
	if err != nil || latest.Replaces() == "" {
		return latest, err
	}
	for node, err := range chats.Branch(session.Id, session.Head()) {
		if err != nil || clientID(node) == id {
			return node, err
		}
	}
	return latest, nil
}

func latestPrompt(app core.App, session, id string) (*chat.Message, error) {
	inChat := dbx.HashExp{"session": session, "role": chat.RoleUser}
	byClientID := dbx.And(inChat, dbx.HashExp{"clientId": id}, dbx.NewExp("clientId != ''"))
	message, err := records.First[chat.Message](app, byClientID, newestFirst)
	if errors.Is(err, problem.ErrNotFound) { // one written in the web app goes by its own id
		return records.First[chat.Message](app, dbx.And(inChat, dbx.HashExp{"id": id}), newestFirst)
	}
	return message, err
}
