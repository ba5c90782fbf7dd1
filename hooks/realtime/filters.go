package realtime

import (
	"errors"
	"maps"
	"slices"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/search"
	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// deferredFilter is the option that holds a topic's filter, where PocketBase does not look.
const deferredFilter = "chatkeepFilter"

var errFilteredOut = errors.New("the record does not pass the topic's filter")

// dropBackRelationTopics drops such a topic silently, because refusing one would fail all of a client's topics.
func dropBackRelationTopics(e *core.RealtimeSubscribeRequestEvent) error {
	if !e.HasSuperuserAuth() {
		e.Subscriptions = slices.DeleteFunc(e.Subscriptions, topicUsesBackRelation)
	}
	return e.Next()
}

// topicUsesBackRelation reads a topic's options exactly as PocketBase will.
func topicUsesBackRelation(topic string) bool {
	scratch := subscriptions.NewDefaultClient()
	scratch.Subscribe(topic)
	query := scratch.Subscriptions()[topic].Query
	return httpx.UsesBackRelation(func(name string) string { return query[name] })
}

// deferFilters hides the filters of topics from PocketBase, which would run them on rows
// that the subscriber may not read. applyDeferredFilter applies them instead.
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

// applyDeferredFilter runs in the enrich hook. PocketBase calls that once it knows that a
// subscriber may read a record, and sends nothing after an error.
func (h handlers) applyDeferredFilter(e *core.RecordEnrichEvent) error {
	filter := e.RequestInfo.Query[deferredFilter]
	if filter == "" || e.RequestInfo.Context != core.RequestInfoContextRealtime {
		return e.Next()
	}
	request := *e.RequestInfo
	request.Query = map[string]string{search.FilterQueryParam: filter}
	matches, err := httpx.ReaderOf(h.app.App, &request).Matches(e.Record)
	if !matches {
		return errors.Join(errFilteredOut, err)
	}
	return e.Next()
}
