package api

import "github.com/pocketbase/pocketbase/core"

func (h *handlers) listBots(e *core.RequestEvent) error {
	return answerItems(e, h.app.Bots.Statuses(actorOf(e)), nil)
}

func (h *handlers) newBotLinkCode(e *core.RequestEvent) error {
	code, err := h.app.Bots.NewLinkCode(e.Auth.Id)
	return answer(e, code, err)
}

func (h *handlers) unlinkBot(e *core.RequestEvent) error {
	err := h.app.Bots.Unlink(e.Request.PathValue("service"), e.Auth.Id)
	return answerNoContent(e, err)
}
