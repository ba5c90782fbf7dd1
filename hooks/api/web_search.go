package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/tool/web"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) webSearchSettings(e *core.RequestEvent) error {
	settings, err := h.app.Web.Settings()
	return answer(e, settings, err)
}

func (h *handlers) chooseWebSearch(e *core.RequestEvent) error {
	var service web.Service
	if err := httpx.BindBody(e, &service); err != nil {
		return err
	}
	if err := h.app.Web.Choose(e.Auth, service); err != nil {
		return err
	}
	return h.webSearchSettings(e)
}
