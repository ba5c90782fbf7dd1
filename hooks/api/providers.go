package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const providerCheckTimeout = 20 * time.Second

// checkProvider proves the connection to a provider, and lists its models.
func (h *handlers) checkProvider(e *core.RequestEvent) error {
	provider, err := submittedProvider(e)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(e.Request.Context(), providerCheckTimeout)
	defer cancel()
	models, err := h.app.Gateway.Check(ctx, provider)
	if ctx.Err() != nil {
		return e.BadRequestError("The provider did not answer within "+providerCheckTimeout.String()+".", nil)
	}
	if err != nil {
		return e.BadRequestError(err.Error()+containerHint(provider, err), nil)
	}
	return e.JSON(http.StatusOK, map[string]any{"models": models})
}

// submittedProvider is the provider as it would be if the request's body were saved.
func submittedProvider(e *core.RequestEvent) (*agent.Provider, error) {
	body := records.Fields{}
	if err := httpx.BindBody(e, &body); err != nil {
		return nil, err
	}
	provider, err := storedOrNewProvider(e, cast.ToString(body["id"]))
	if err != nil {
		return nil, err
	}
	provider.Load(body)
	if err := agent.SetProviderSecrets(provider, body); err != nil {
		return nil, err
	}
	return provider, agent.PrepareProvider(provider)
}

func storedOrNewProvider(e *core.RequestEvent, id string) (*agent.Provider, error) {
	if id == "" {
		return records.New[agent.Provider](e.App)
	}
	provider, err := records.ByID[agent.Provider](e.App, id)
	if err != nil {
		return nil, e.NotFoundError("There is no such provider.", err)
	}
	return provider, nil
}

// containerHint explains the commonest reason why a local model cannot be reached.
func containerHint(provider *agent.Provider, cause error) string {
	failure, ok := errors.AsType[*model.Error](cause)
	base, err := url.Parse(provider.URL())
	if !ok || err != nil || failure.Fault != model.Unreachable || failure.Status != 0 || provider.Pool() != "" {
		return ""
	}
	if host := base.Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return ""
	}
	return ". If Chatkeep runs in a container, localhost is that container. " +
		"Use host.docker.internal, or the name of the model's container, instead."
}
