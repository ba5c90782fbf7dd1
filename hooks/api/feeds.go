package api

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) createFeed(e *core.RequestEvent) error {
	if e.HasSuperuserAuth() {
		return errSuperuserHasNoChats
	}
	var body share.NewFeed
	if err := httpx.BindBody(e, &body); err != nil {
		return err
	}
	feed, err := inTurn(h, e, func() (share.Feed, error) {
		return h.feeds.Create(e.Request.Context(), actorOf(e), body, h.publicURL(e))
	})
	if err != nil {
		return err
	}
	// A password that changed while this request was open revoked only the feeds made before it.
	if _, err := httpx.CurrentLogin(e); err != nil {
		return errors.Join(err, h.feeds.Revoke(actorOf(e), feed.ID))
	}
	h.addPrefixParam(e, feed)
	return e.JSON(http.StatusOK, feed)
}

// addPrefixParam makes feeds' addresses name a prefix that only this caller has told of. A feed's reader will not, and
// the links in the feed need it.
func (h *handlers) addPrefixParam(e *core.RequestEvent, feeds ...share.Feed) {
	prefix := prefixOf(e.Request)
	if prefix == "" || h.publicURL(e) == h.app.Config.URL {
		return
	}
	for _, feed := range feeds {
		for format := range feed.URLs {
			feed.URLs[format] += "?prefix=" + url.QueryEscape(prefix)
		}
	}
}

func (h *handlers) listFeeds(e *core.RequestEvent) error {
	feeds, err := h.feeds.List(actorOf(e), h.publicURL(e))
	h.addPrefixParam(e, feeds...)
	return answerItems(e, feeds, err)
}

func (h *handlers) revokeFeed(e *core.RequestEvent) error {
	err := h.feeds.Revoke(actorOf(e), idOf(e))
	return answerNoContent(e, err)
}

func (h *handlers) serveFeed(e *core.RequestEvent, fileName string) error {
	if prefixOf(e.Request) == "" {
		e.Request.Header.Set(prefixHeader, e.Request.URL.Query().Get("prefix"))
	}
	feed, err := h.feeds.Read(e.Request.Context(), fileName, h.publicURL(e))
	if err != nil {
		return err
	}
	header := e.Response.Header()
	header.Set("Content-Type", feed.MediaType)
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", `"`+feed.Version+`"`)
	http.ServeContent(e.Response, e.Request, "", feed.Changed, strings.NewReader(feed.Body))
	return nil
}

// parseFeedFilter reads a feed's filter, which is the query string of the list of chats.
func parseFeedFilter(filter string) (share.Selection, error) {
	values, err := url.ParseQuery(strings.TrimPrefix(filter, "?"))
	if err != nil {
		return share.Selection{}, problem.Invalid("filter", "the filter is not a query string: %v", err)
	}

	query := &httpx.Params{Values: values}
	selection := share.Selection{Filter: filterOf(query), Any: query.OneOf("match", "all", "any") == "any"}
	return selection, query.Err()
}
