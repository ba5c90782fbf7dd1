package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) createKey(e *core.RequestEvent) error {
	var wanted keys.NewKey
	if err := httpx.BindKnownFields(e, &wanted); err != nil {
		return err
	}
	key, err := h.app.Keys.Create(access.AsUser(e.Auth), wanted)
	e.Response.Header().Set("Cache-Control", "no-store")
	return answer(e, key, err)
}

func (h *handlers) listKeys(e *core.RequestEvent) error {
	list, err := h.app.Keys.List(e.Auth.Id)
	return answerItems(e, list, err)
}

func (h *handlers) revokeKey(e *core.RequestEvent) error {
	return answerNoContent(e, h.app.Keys.Revoke(access.AsUser(e.Auth), idOf(e)))
}

func (h *handlers) admitVisitor(e *core.RequestEvent) error {
	var visit keys.Visit
	if err := httpx.BindKnownFields(e, &visit); err != nil {
		return err
	}
	login, err := h.app.Keys.Admit(actorOf(e), visit)
	e.Response.Header().Set("Cache-Control", "no-store")
	return answer(e, login, err)
}

func (h *handlers) deleteVisitor(e *core.RequestEvent) error {
	return answerNoContent(e, h.app.Keys.DeleteVisitor(e.Auth, idOf(e)))
}
