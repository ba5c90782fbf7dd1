package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Without its link, a member's next chats with the bot would be nobody's, and so open to admins.
const errLinkedPerson = problem.ForbiddenError("chats are private here, so only this person can end their link")

// Whoever runs a bot's API can write to it in a linked person's name, and be answered from their chats.
const errBotURL = problem.ForbiddenError(
	"chats are private here and people have linked their accounts, so only a superuser can set a bot's API URL")

// bindPrivacy keeps admins out of members' chats, where the server is set up so, and visitors out of their insights.
func bindPrivacy(a *app.App) {
	onSave(a, access.Users, beforeWrite(access.CopyChatPolicy))
	onSaveRequest(a, access.Users, checkRequest(func(e *core.RecordRequestEvent) error {
		return access.ActorOf(e.Auth).CheckTakeover(e.App, access.AsUser(e.Record))
	}))
	// The admin knows the first password. Unless the email is verified, the person's first single sign-on voids it.
	a.OnRecordCreateRequest(access.Users).BindFunc(func(e *core.RecordRequestEvent) error {
		if access.ActorOf(e.Auth).KeptOut {
			e.Record.SetVerified(false)
		}
		return e.Next()
	})
	onSaveRequest(a, bots.Bots, checkRequest(checkBotURL))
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

func checkBotURL(e *core.RecordRequestEvent) error {
	actor, bot, before := access.ActorOf(e.Auth), bots.AsBot(e.Record), bots.AsBot(e.Record.Original())
	isSame := records.SameURL(bot.URL(), before.URL()) && bot.Service() == before.Service()
	if !actor.KeptOut || bot.URL() == "" || isSame {
		return nil
	}
	linked, err := bots.LinksOthers(e.App, bot.Service(), actor.ID)
	if linked {
		return errBotURL
	}
	return err
}
