package hooks

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const checkTimeout = 20 * time.Second

// bindAgents keeps providers' keys secret, and one agent the default.
func bindAgents(a *app.App) {
	prepareProvider := before(a, func(_ *chat.Store, provider *core.Record) error { return chat.PrepareProvider(provider) })
	a.OnRecordCreate(chat.Providers).BindFunc(prepareProvider)
	a.OnRecordUpdate(chat.Providers).BindFunc(prepareProvider)
	writeOnly(a, chat.Providers, func(provider *core.Record, body chat.Fields) error {
		setKey(provider, body)
		return nil
	}, "key")

	prepareAgent := before(a, (*chat.Store).PrepareAgent)
	a.OnRecordCreate(chat.Agents).BindFunc(prepareAgent)
	a.OnRecordUpdate(chat.Agents).BindFunc(prepareAgent)
	settle := thenInTransaction(a, func(tx *chat.Store, agent *core.Record) error { return tx.SettleAgents(agent.Id) })
	a.OnRecordCreateExecute(chat.Agents).BindFunc(settle)
	a.OnRecordUpdateExecute(chat.Agents).BindFunc(settle)
	a.OnRecordDeleteExecute(chat.Agents).BindFunc(settle)

	// Every tab shows the agents. Deleting a provider updates its agents, so it is covered too.
	resync := after(func(*core.Record) { a.Live.ResyncAll() })
	a.OnRecordAfterCreateSuccess(chat.Agents).BindFunc(resync)
	a.OnRecordAfterUpdateSuccess(chat.Agents).BindFunc(resync)
	a.OnRecordAfterDeleteSuccess(chat.Agents).BindFunc(resync)

	adminRoutes(a, func(group *routeGroup) {
		group.POST("/providers/check", func(e *core.RequestEvent) error { return checkProvider(a, e) })
	})
}

// setKey keeps the stored key unless the body has another, since no client can
// read it in order to send it back.
func setKey(provider *core.Record, body chat.Fields) {
	stored := provider.Original().GetString("key")
	if cast.ToBool(body["clearKey"]) {
		stored = ""
	}
	provider.Set("key", cmp.Or(cast.ToString(body["key"]), stored))
}

// checkProvider lists the models of a provider, as stored or as about to be.
func checkProvider(a *app.App, e *core.RequestEvent) error {
	var body chat.Fields
	if err := bindBody(e, &body); err != nil {
		return err
	}
	provider, err := a.Chats.NewRecord(chat.Providers)
	if id := cast.ToString(body["id"]); id != "" {
		if provider, err = e.App.FindRecordById(chat.Providers, id); err != nil {
			return e.NotFoundError("There is no such provider.", err)
		}
	}
	if err != nil {
		return err
	}
	provider.Load(body)
	setKey(provider, body)
	if err := chat.PrepareProvider(provider); err != nil {
		return err
	}
	client, err := a.Replies.Connect(provider)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(e.Request.Context(), checkTimeout)
	defer cancel()
	models, err := client.List(ctx)
	if ctx.Err() != nil {
		return e.BadRequestError("The provider did not answer within "+checkTimeout.String()+".", nil)
	}
	if err != nil {
		return e.BadRequestError(err.Error()+containerHint(provider.GetString("url"), err), nil)
	}
	return e.JSON(http.StatusOK, map[string]any{"models": models})
}

// containerHint explains the commonest reason why a local model cannot be reached.
func containerHint(address string, cause error) string {
	failure, ok := errors.AsType[*model.Error](cause)
	base, err := url.Parse(address)
	if !ok || err != nil || failure.Fault != model.Unreachable || failure.Status != 0 {
		return ""
	}
	if host := base.Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return ""
	}
	return ". If Chatkeep runs in a container, localhost is that container. " +
		"Use host.docker.internal, or the name of the model's container, instead."
}
