package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Without its link, a member's next chats with the bot would be nobody's, and so open to admins.
const errLinkedPerson = problem.ForbiddenError("chats are private here, so only this person can end their link")

// bindPrivacy keeps admins out of members' chats, where the server is set up so, and visitors out of their insights.
func bindPrivacy(a *app.App) {
	onSave(a, access.Users, beforeWrite(access.CopyChatPolicy))
	onSaveRequest(a, access.Users, checkRequest(func(e *core.RecordRequestEvent) error {
		return access.ActorOf(e.Auth).CheckTakeover(e.App, access.AsUser(e.Record))
	}))
	a.OnRecordDeleteRequest(bots.People).BindFunc(checkRequest(func(e *core.RecordRequestEvent) error {
		actor, linked := access.ActorOf(e.Auth), bots.AsPerson(e.Record).User()
		if actor.KeptOut && linked != "" && linked != actor.ID {
			return errLinkedPerson
		}
		return nil
	}))

	a.OnRecordEnrich(chat.Sessions).BindFunc(func(e *core.RecordEnrichEvent) error {
		chat.AsSession(e.Record).RedactFor(access.ActorOf(e.RequestInfo.Auth))
		return e.Next()
	})
}
