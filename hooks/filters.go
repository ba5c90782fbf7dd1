package hooks

import (
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"
	"github.com/pocketbase/pocketbase/tools/search"
	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bodies"
	"github.com/chatkeep/chatkeep/app/chat"
)

const (
	listPattern = "GET /api/collections/{collection}/records"
	// deferredFilter is the option that holds a topic's filter, where PocketBase does not look.
	deferredFilter = "chatkeepFilter"

	// PocketBase builds a page whole. A small one never waits for memory, and the
	// largest holds the default number of the longest messages.
	smallPage = 1 << 20
	maxPage   = 64 << 20
)

var errFilteredOut = errors.New("the record does not pass the topic's filter")

// bindFilters keeps callers' filters and sorts away from the rows that they may not read.
func bindFilters(a *app.App, budget *bodies.Budget) {
	restrictList := func(e *core.RequestEvent) error {
		if e.Request.Pattern != listPattern || e.HasSuperuserAuth() {
			return e.Next()
		}
		request, err := e.RequestInfo()
		if err != nil {
			return unreadableBody(err)
		}
		outer := e.App
		defer func() { e.App = outer }()
		memory := &reservation{request: e, budget: budget, caller: holderOf(e.Auth)}
		defer memory.release()
		e.App = readerOf(a, request).ListApp(func(bytes int64) error { return admitPage(memory, bytes) })
		return e.Next()
	}
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Router.Bind(&hook.Handler[*core.RequestEvent]{Priority: math.MaxInt, Func: restrictList})
		return e.Next()
	})
	// The list has been read. What follows, such as expanding relations, needs the real app.
	a.OnRecordsListRequest().Bind(&hook.Handler[*core.RecordsListRequestEvent]{
		Priority: math.MinInt,
		Func: func(e *core.RecordsListRequestEvent) error {
			e.App = a.App
			return e.Next()
		},
	})

	// PocketBase calls this once it knows that a subscriber may read a record, and sends nothing after an error.
	a.OnRecordEnrich().Bind(&hook.Handler[*core.RecordEnrichEvent]{
		Priority: math.MinInt,
		Func: func(e *core.RecordEnrichEvent) error {
			filter := e.RequestInfo.Query[deferredFilter]
			if filter == "" || e.RequestInfo.Context != core.RequestInfoContextRealtime {
				return e.Next()
			}
			request := *e.RequestInfo
			request.Query = map[string]string{search.FilterQueryParam: filter}
			matches, err := readerOf(a, &request).Matches(e.Record)
			if !matches {
				return errors.Join(errFilteredOut, err)
			}
			return e.Next()
		},
	})
}

func admitPage(memory *reservation, bytes int64) error {
	if bytes > maxPage {
		const advice = "This page would hold %d MB, and the limit is %d. Ask for fewer records with perPage."
		return router.NewBadRequestError(fmt.Sprintf(advice, bytes>>20, maxPage>>20), nil)
	}
	if bytes <= smallPage {
		return nil
	}
	return memory.reserve(bodies.Size{Text: bytes})
}

func readerOf(a *app.App, request *core.RequestInfo) access.Reader {
	reader := access.Reader{App: a.App, Request: request}
	if chat.ActorOf(request.Auth).IsAdmin() {
		reader.AllEmailsOf = chat.Users
	}
	return reader
}

// deferFilters takes the filters of topics out of PocketBase's hands, for bindFilters to apply.
func deferFilters(topics map[string]subscriptions.SubscriptionOptions) {
	for topic, options := range topics {
		if filter := options.Query[search.FilterQueryParam]; filter != "" {
			options.Query = maps.Clone(options.Query)
			options.Query[deferredFilter] = filter
			delete(options.Query, search.FilterQueryParam)
			topics[topic] = options
		}
	}
}
