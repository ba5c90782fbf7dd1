package hooks

import (
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/channel"
	"github.com/chatkeep/chatkeep/app/channel/slack"
	"github.com/chatkeep/chatkeep/app/channel/telegram"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindBots runs the bots that admins have set up, keeps their tokens secret, and lets
// users link their accounts.
func bindBots(a *app.App) {
	bots := channel.NewHub(a.Chats, a.Replies, channel.Services{"telegram": telegram.New, "slack": slack.New})
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		a.Go(bots.Run)
		return e.Next()
	})

	prepare := before(a, func(_ *chat.Store, bot *core.Record) error { return channel.PrepareBot(bot) })
	a.OnRecordCreate(channel.Bots).BindFunc(prepare)
	a.OnRecordUpdate(channel.Bots).BindFunc(prepare)
	reload := after(func(*core.Record) { bots.Reload() })
	a.OnRecordAfterCreateSuccess(channel.Bots).BindFunc(reload)
	a.OnRecordAfterUpdateSuccess(channel.Bots).BindFunc(reload)
	a.OnRecordAfterDeleteSuccess(channel.Bots).BindFunc(reload)
	writeOnly(a, channel.Bots, func(bot *core.Record, body chat.Fields) error {
		channel.NoteAgentChoice(bot, body)
		return channel.SetSecrets(bot, body)
	}, channel.Secrets...)
	onAgentDelete(a, func(tx core.App, agent *core.Record) error { return channel.NoteAgentDeleted(tx, agent.Id) })

	chatRoutes(a, func(group *routeGroup) {
		group.GET("/bots", func(e *core.RequestEvent) error {
			return e.JSON(http.StatusOK, map[string]any{"items": bots.Statuses(chat.ActorOf(e.Auth))})
		}).Bind(apis.SkipSuccessActivityLog())
		group.POST("/bots/code", func(e *core.RequestEvent) error {
			code, err := bots.NewLinkCode(e.Auth.Id)
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, code)
		}).Bind(apis.RequireAuth(chat.Users))
		group.DELETE("/bots/{service}/link", func(e *core.RequestEvent) error {
			if err := bots.Unlink(e.Request.PathValue("service"), e.Auth.Id); err != nil {
				return err
			}
			return e.NoContent(http.StatusNoContent)
		}).Bind(apis.RequireAuth(chat.Users))
	})
}
