package hooks

import (
	"errors"
	"io"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/share"
)

// bindShares manages share links, and serves their pages to anyone.
func bindShares(a *app.App) {
	links := share.NewLinks(a.Chats, export.New(a.Chats, a.Replies))
	chatRoutes(a, func(group *routeGroup) {
		group.POST("/sessions/{id}/shares", func(e *core.RequestEvent) error {
			var body share.NewLink
			if err := bindBody(e, &body); err != nil {
				return err
			}
			link, err := links.Create(chat.ActorOf(e.Auth), e.Request.PathValue("id"), body, publicURL(a, e))
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, link)
		})
		group.GET("/sessions/{id}/shares", func(e *core.RequestEvent) error {
			list, err := links.List(chat.ActorOf(e.Auth), e.Request.PathValue("id"), publicURL(a, e))
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, map[string]any{"items": list})
		})
		group.GET("/sessions/{id}/shares/preview", func(e *core.RequestEvent) error {
			preview, err := links.Preview(chat.ActorOf(e.Auth), e.Request.PathValue("id"), paramsOf(e).Get("head"))
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, preview)
		})
		group.DELETE("/shares/{id}", revoking(links.Revoke))
	})

	secretRoute(a, share.LinkPath, func(e *core.RequestEvent, token string) error {
		shown, err := links.Open(token)
		if errors.Is(err, chat.ErrNotFound) {
			return e.HTML(http.StatusNotFound, export.Notice("Nothing is shared here", "The link may have been revoked, or its chat deleted."))
		}
		if err != nil {
			return err
		}
		return streamBody(e, export.HTML.MediaType, func(w io.Writer) error { return shown.Write(w, export.HTML) })
	})
}

func revoking(revoke func(actor chat.Actor, id string) error) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		if err := revoke(chat.ActorOf(e.Auth), e.Request.PathValue("id")); err != nil {
			return err
		}
		return e.NoContent(http.StatusNoContent)
	}
}

// secretRoute serves guests at the addresses under prefix, whose remainder is a
// secret: it stays out of the request log, search engines and Referer headers.
func secretRoute(a *app.App, prefix string, serve func(e *core.RequestEvent, secret string) error) {
	routes(a, prefix, func(group *routeGroup) {
		group.GET("{secret...}", func(e *core.RequestEvent) error {
			header := e.Response.Header()
			header.Set("Content-Security-Policy", export.PagePolicy+"; frame-ancestors 'none'")
			header.Set("Cache-Control", "no-store")
			header.Set("Referrer-Policy", "no-referrer")
			header.Set("X-Robots-Tag", "noindex, nofollow")
			err := serve(e, e.Request.PathValue("secret"))
			if err != nil && !errors.Is(err, chat.ErrNotFound) {
				a.Logger().Error("A secret address could not be served", "route", e.Request.Pattern, "error", err)
			}
			return err
		}).Unbind(apis.DefaultActivityLoggerMiddlewareId)
	})
}

// publicURL is the server's address as its users know it.
func publicURL(a *app.App, e *core.RequestEvent) string {
	switch {
	case a.Config.URL != "":
		return a.Config.URL
	case e.IsTLS() || e.Request.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + e.Request.Host
	default:
		return "http://" + e.Request.Host
	}
}
