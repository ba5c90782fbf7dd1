package hooks

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/share"
)

// bindFeeds manages users' feeds, and serves them to whoever has the address.
func bindFeeds(a *app.App) {
	feeds := share.NewFeeds(a.Chats, selectionOf)
	bindPasswordChange(a)
	chatRoutes(a, func(group *routeGroup) {
		group.POST("/feeds", func(e *core.RequestEvent) error {
			if e.HasSuperuserAuth() {
				return errSuperuserHasNoChats
			}
			var body share.NewFeed
			if err := bindBody(e, &body); err != nil {
				return err
			}
			feed, err := feeds.Create(e.Request.Context(), chat.ActorOf(e.Auth), body, publicURL(a, e))
			if err != nil {
				return err
			}
			// A password that changed while this request was open revoked only the feeds made before it.
			if _, err := currentLogin(e); err != nil {
				return errors.Join(err, feeds.Revoke(chat.ActorOf(e.Auth), feed.ID))
			}
			return e.JSON(http.StatusOK, feed)
		})
		group.GET("/feeds", func(e *core.RequestEvent) error {
			list, err := feeds.List(chat.ActorOf(e.Auth), publicURL(a, e))
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, map[string]any{"items": list})
		})
		group.DELETE("/feeds/{id}", revoking(feeds.Revoke))
	})

	secretRoute(a, share.FeedPath, func(e *core.RequestEvent, fileName string) error {
		feed, err := feeds.Read(e.Request.Context(), fileName, publicURL(a, e))
		if err != nil {
			return err
		}
		header := e.Response.Header()
		header.Set("Content-Type", feed.MediaType)
		header.Set("Cache-Control", "private, no-cache")
		header.Set("ETag", `"`+feed.Version+`"`)
		http.ServeContent(e.Response, e.Request, "", feed.Changed, strings.NewReader(feed.Body))
		return nil
	})
}

// selectionOf reads a feed's filter, which is the query string of the list of chats.
func selectionOf(filter string) (share.Selection, error) {
	values, err := url.ParseQuery(strings.TrimPrefix(filter, "?"))
	if err != nil {
		return share.Selection{}, chat.Invalid("filter", "the filter is not a query string: %v", err)
	}
	query := &params{Values: values}
	selection := share.Selection{Filter: filterOf(query), Any: query.oneOf("match", "all", "any") == "any"}
	return selection, query.err
}
