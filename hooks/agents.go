package hooks

import (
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

// bindAgents keeps providers' keys secret, the environment's fields as they are, and one agent the default.
func bindAgents(a *app.App) {
	prepareProvider := before(a, func(_ *chat.Store, provider *core.Record) error { return chat.PrepareProvider(provider) })
	a.OnRecordCreate(chat.Providers).BindFunc(prepareProvider)
	a.OnRecordUpdate(chat.Providers).BindFunc(prepareProvider)
	writeOnly(a, chat.Providers, setProviderSecrets, chat.ProviderSecrets...)

	a.OnRecordCreateRequest(chat.Agents).BindFunc(checkRequest(chat.CheckEnvironmentEdit))
	a.OnRecordUpdateRequest(chat.Agents).BindFunc(checkRequest(chat.CheckEnvironmentEdit))
	a.OnRecordDeleteRequest(chat.Providers, chat.Agents).BindFunc(refuseEnvironmentDelete)

	prepareAgent := before(a, (*chat.Store).PrepareAgent)
	a.OnRecordCreate(chat.Agents).BindFunc(prepareAgent)
	a.OnRecordUpdate(chat.Agents).BindFunc(prepareAgent)
	settle := thenInTransaction(a, func(tx *chat.Store, agent *core.Record) error { return tx.SettleAgents(agent.Id) })
	a.OnRecordCreateExecute(chat.Agents).BindFunc(settle)
	a.OnRecordUpdateExecute(chat.Agents).BindFunc(settle)
	a.OnRecordDeleteExecute(chat.Agents).BindFunc(settle)

	adminRoutes(a, func(group *routeGroup) {
		group.POST("/providers/check", func(e *core.RequestEvent) error { return checkProvider(a, e) })
	})
}

// setProviderSecrets refuses a new URL for being the environment's, rather than for lack of a key.
func setProviderSecrets(provider *core.Record, body chat.Fields) error {
	secretsErr := chat.SetProviderSecrets(provider, body)
	if err := chat.CheckEnvironmentEdit(provider); err != nil {
		return err
	}
	return secretsErr
}

// refuseEnvironmentDelete leaves a superuser the last word. The record returns at the next start.
func refuseEnvironmentDelete(e *core.RecordRequestEvent) error {
	if e.HasSuperuserAuth() {
		return e.Next()
	}
	return checkRequest(chat.CheckEnvironmentDelete)(e)
}

// checkProvider proves the connection to a provider, as stored or as about to be, and lists its models.
func checkProvider(a *app.App, e *core.RequestEvent) error {
	body := chat.Fields{}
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
	if err := chat.SetProviderSecrets(provider, body); err != nil {
		return err
	}
	if err := chat.PrepareProvider(provider); err != nil {
		return err
	}
	client, err := a.Replies.Connect(provider)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(e.Request.Context(), checkTimeout)
	defer cancel()
	models, err := model.Check(ctx, client)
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
