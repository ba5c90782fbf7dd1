package api

import (
	"context"
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/bodies"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	listPattern = "GET /api/collections/{collection}/records"
	viewPattern = listPattern + "/{id}"
	// PocketBase counts a list while it reads the page.
	listConnections = 2

	// PocketBase builds a page whole. A small one never waits for memory, and the
	// largest holds the default number of the longest messages.
	smallPage = 1 << 20
	maxPage   = 64 << 20
)

// limitRecordReads applies the limits on reads to PocketBase's own routes.
func (h *handlers) limitRecordReads(e *core.RequestEvent) error {
	switch {
	case e.HasSuperuserAuth():
		return e.Next()
	case e.Request.Pattern == listPattern:
		return h.restrictList(e)
	case e.Request.Pattern == viewPattern:
		return h.limitRead(e)
	default:
		return e.Next()
	}
}

// restrictList keeps the filter and the sort of PocketBase's lists away from the rows that the
// caller may not read, and reserves memory for the page.
func (h *handlers) restrictList(e *core.RequestEvent) error {
	request, err := e.RequestInfo()
	if err != nil {
		return httpx.UnreadableBody(err)
	}
	memory := h.newReservation(e)
	outer := e.App
	defer func() { e.App = outer }()
	e.App = httpx.ReaderOf(h.app.App, request).ListApp(
		func() context.Context { return e.Request.Context() },
		func(bytes int64) error { return reservePage(memory, bytes) },
	)
	return h.answerInTurn(e, listConnections, memory)
}

// endListRestriction runs once the list has been read. What follows, such as expanding relations, needs the real app.
func (h *handlers) endListRestriction(e *core.RecordsListRequestEvent) error {
	e.App = h.app.App
	return e.Next()
}

func reservePage(memory *httpx.Reservation, bytes int64) error {
	if bytes > maxPage {
		const advice = "This page would hold %d MB, and the limit is %d. Ask for fewer records with perPage."
		return router.NewBadRequestError(fmt.Sprintf(advice, bytes>>20, maxPage>>20), nil)
	}
	if bytes <= smallPage {
		return nil
	}
	return memory.Reserve(bodies.Size{Text: bytes}.Cost())
}
