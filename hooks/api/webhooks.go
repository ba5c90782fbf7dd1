package api

import "github.com/pocketbase/pocketbase/core"

func (h *handlers) resendDelivery(e *core.RequestEvent) error {
	delivery, err := h.app.Webhooks.Resend(idOf(e))
	return answer(e, delivery, err)
}
