package api

import (
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) summarize(e *core.RequestEvent) error {
	// The call has a time limit of its own, which is longer than the server's.
	control := http.NewResponseController(e.Response)
	if err := errors.Join(control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})); err != nil {
		return err
	}

	err := h.app.Insights.Summarize(e.Request.Context(), actorOf(e), idOf(e))
	if failure, ok := errors.AsType[insight.ModelError](err); ok {
		return e.Error(http.StatusBadGateway, failure.Error(), nil)
	}
	if err != nil {
		return err
	}
	session, err := h.app.Chats.Session(actorOf(e), idOf(e))
	return answer(e, session, err)
}

func (h *handlers) insightStatus(e *core.RequestEvent) error {
	status, err := h.app.Insights.Status()
	if err == nil && len(status.Failures) > 0 { // they name chats by their titles
		err = h.recordListing(e, review.Filter{All: true})
	}
	return answer(e, status, err)
}

func (h *handlers) configureInsights(e *core.RequestEvent) error {
	var settings insight.Settings
	if err := httpx.BindBody(e, &settings); err != nil {
		return err
	}
	if err := h.app.Insights.Configure(e.Auth, settings); err != nil {
		return err
	}
	return h.insightStatus(e)
}

func (h *handlers) runInsights(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	retry := query.Flag("retry")
	if err := query.Err(); err != nil {
		return err
	}
	if retry {
		if err := h.app.Insights.Retry(); err != nil {
			return err
		}
	}
	if err := h.app.Insights.Start(); err != nil {
		return err
	}
	return h.insightStatus(e)
}

func (h *handlers) stopInsights(e *core.RequestEvent) error {
	h.app.Insights.Stop()
	return h.insightStatus(e)
}
