package api

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/tool/mcp"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	toolCheckTimeout = 25 * time.Second
	// signInReturnPath is the page of the web app that finishes a sign-in. Only the app has the
	// user's login, with which it proves that the sign-in is theirs.
	signInReturnPath = "/settings/account"
)

// checkToolServer lists a server's tools now, and answers with its record.
func (h *handlers) checkToolServer(e *core.RequestEvent) error {
	ctx, cancel := context.WithTimeout(e.Request.Context(), toolCheckTimeout)
	defer cancel()
	record, err := h.app.ToolServers.Check(ctx, idOf(e), actorOf(e).ID)
	return answer(e, record, err)
}

func (h *handlers) listToolAccounts(e *core.RequestEvent) error {
	accounts, err := h.app.ToolServers.Accounts(actorOf(e))
	return answerItems(e, accounts, err)
}

func (h *handlers) connectToolAccount(e *core.RequestEvent) error {
	returnTo := h.publicURL(e) + signInReturnPath
	address, err := h.app.ToolServers.StartSignIn(e.Request.Context(), actorOf(e), idOf(e), returnTo)
	return answer(e, map[string]string{"url": address}, err)
}

func (h *handlers) finishToolSignIn(e *core.RequestEvent) error {
	var callback mcp.Callback
	if err := httpx.BindBody(e, &callback); err != nil {
		return err
	}
	account, err := h.app.ToolServers.FinishSignIn(e.Request.Context(), actorOf(e).ID, callback)
	return answer(e, account, err)
}

func (h *handlers) disconnectToolAccount(e *core.RequestEvent) error {
	return answerNoContent(e, h.app.ToolServers.SignOut(actorOf(e).ID, idOf(e)))
}
