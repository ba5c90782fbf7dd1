package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) createKey(e *core.RequestEvent) error {
	var wanted keys.NewKey
	if err := httpx.BindKnownFields(e, &wanted); err != nil {
		return err
	}
	key, err := h.app.Keys.Create(access.AsUser(e.Auth), wanted)
	if err == nil {
		made := audit.Event{Action: "keys.create", Target: key.ID, TargetName: key.Name, Person: e.Auth.Id}
		err = h.recordChange(e, made)
	}
	e.Response.Header().Set("Cache-Control", "no-store")
	return answer(e, key, err)
}

func (h *handlers) listKeys(e *core.RequestEvent) error {
	list, err := h.app.Keys.List(e.Auth.Id)
	return answerItems(e, list, err)
}

func (h *handlers) revokeKey(e *core.RequestEvent) error {
	if err := h.app.Keys.Revoke(e.Auth.Id, idOf(e)); err != nil {
		return err
	}
	return answerNoContent(e, h.recordChange(e, audit.Event{Action: "keys.delete", Target: idOf(e), Person: e.Auth.Id}))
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
	if err := h.app.Keys.DeleteVisitor(actorOf(e), idOf(e)); err != nil {
		return err
	}
	return answerNoContent(e, h.recordChange(e, audit.Event{Action: "visitors.delete", Target: idOf(e)}))
}
