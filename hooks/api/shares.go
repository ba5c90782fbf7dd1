package api

import (
	"errors"
	"io"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) createShare(e *core.RequestEvent) error {
	var body share.NewLink
	if err := httpx.BindBody(e, &body); err != nil {
		return err
	}
	link, err := inTurn(h, e, func() (share.Link, error) {
		return h.app.ShareLinks.Create(actorOf(e), idOf(e), body, h.publicURL(e))
	})
	return answer(e, link, err)
}

func (h *handlers) listShares(e *core.RequestEvent) error {
	links, err := h.app.ShareLinks.List(actorOf(e), idOf(e), h.publicURL(e))
	return answerItems(e, links, err)
}

func (h *handlers) previewShare(e *core.RequestEvent) error {
	preview, err := h.app.ShareLinks.Preview(actorOf(e), idOf(e), httpx.ParamsOf(e).Get("head"))
	return answer(e, preview, err)
}

func (h *handlers) revokeShare(e *core.RequestEvent) error {
	err := h.app.ShareLinks.Revoke(actorOf(e), idOf(e))
	return answerNoContent(e, err)
}

func (h *handlers) serveSharedChat(e *core.RequestEvent, token string) error {
	memory := h.newReservation(e)
	defer memory.Release()
	shared, err := h.openChat(e, memory, func() (*export.Chat, error) { return h.app.ShareLinks.Open(token) })
	if errors.Is(err, problem.ErrNotFound) {
		notice := export.Notice("Nothing is shared here", "The link may have been revoked, or its chat deleted.")
		return e.HTML(http.StatusNotFound, notice)
	}
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return shared.Write(w, export.HTML) }
	return httpx.StreamBody(e, export.HTML.MediaType, memory.Paced(write))
}

// addSecretRoute serves the addresses under prefix, whose remainder is a secret:
// it stays out of the request log, search engines and Referer headers.
func addSecretRoute(
	g *routeGroup, prefix string, serve func(e *core.RequestEvent, secret string) error,
) *router.Route[*core.RequestEvent] {
	return g.GET(prefix+"{secret...}", func(e *core.RequestEvent) error {
		header := e.Response.Header()
		header.Set("Content-Security-Policy", export.PagePolicy+"; frame-ancestors 'none'")
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Robots-Tag", "noindex, nofollow")
		err := serve(e, e.Request.PathValue("secret"))
		if err != nil && !errors.Is(err, problem.ErrNotFound) && e.Request.Context().Err() == nil {
			e.App.Logger().Error("A secret address could not be served", "route", e.Request.Pattern, "error", err)
		}
		return err
	}).Unbind(apis.DefaultActivityLoggerMiddlewareId)
}
