package realtime

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/picker"
	"github.com/pocketbase/pocketbase/tools/search"
	"github.com/pocketbase/pocketbase/tools/subscriptions"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const fieldsParam = "fields"

// dropBackRelationTopics drops such a topic silently, because refusing one would fail all of a client's topics.
func dropBackRelationTopics(e *core.RealtimeSubscribeRequestEvent) error {
	if !e.HasSuperuserAuth() {
		e.Subscriptions = slices.DeleteFunc(e.Subscriptions, topicUsesBackRelation)
	}
	return e.Next()
}

func topicUsesBackRelation(topic string) bool {
	options := optionsOf(topic)
	return httpx.UsesBackRelation(func(name string) string { return options[name] })
}

// optionsOf reads a topic's query exactly as PocketBase will.
func optionsOf(topic string) map[string]string {
	if !strings.Contains(topic, "?") {
		return nil
	}
	scratch := subscriptions.NewDefaultClient()
	scratch.Subscribe(topic)
	return scratch.Subscriptions()[topic].Query
}

// deferFilters hides the filters of topics from PocketBase. It would run them on rows that the subscriber
// may not read, and while the writer waits. Send applies them instead, and picks the fields after that.
func deferFilters(topics map[string]subscriptions.SubscriptionOptions) {
	for topic, options := range topics {
		if options.Query[search.FilterQueryParam] != "" {
			options.Query = maps.Clone(options.Query)
			delete(options.Query, search.FilterQueryParam)
			delete(options.Query, fieldsParam)
			topics[topic] = options
		}
	}
}

// Send passes on a record's event if the topic's filter does. PocketBase calls it
// after the commit, in a goroutine for which no write waits.
func (c *connection) Send(event subscriptions.Message) {
	options := optionsOf(event.Name)
	if !isOtherTopic(event.Name) || options[search.FilterQueryParam] == "" || isSuperuser(loginOf(c)) {
		c.Client.Send(event)
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, httpx.MaxQueryTime)
	defer cancel()
	if c.passesFilter(ctx, event, options[search.FilterQueryParam]) {
		event.Data = pickFields(event.Data, options[fieldsParam])
		c.Client.Send(event)
	} else if ctx.Err() != nil {
		c.disconnect() // which tells the client that it has missed something
	}
}

// passesFilter is false for a filter that is not valid, as in PocketBase.
func (c *connection) passesFilter(ctx context.Context, event subscriptions.Message, filter string) bool {
	login := loginOf(c)
	release, err := c.queries.Take(ctx, httpx.CallerKey(login), 1)
	if err != nil {
		return false
	}
	defer release()
	name, _, _ := strings.Cut(topicName(event.Name), "/")
	collection, err := c.app.FindCachedCollectionByNameOrId(name)
	if err != nil {
		return false
	}
	reader := httpx.ReaderOf(c.app.App, &core.RequestInfo{
		Context: core.RequestInfoContextRealtime,
		Method:  http.MethodGet,
		Query:   map[string]string{search.FilterQueryParam: filter},
		Auth:    login,
	})
	matches, _ := reader.Matches(ctx, collection, gjson.GetBytes(event.Data, "record").Raw)
	return matches
}

// pickFields leaves the event whole if the fields are not valid, as PocketBase does.
func pickFields(event []byte, fields string) []byte {
	var parsed map[string]any
	if fields == "" || json.Unmarshal(event, &parsed) != nil {
		return event
	}
	record, err := picker.Pick(parsed["record"], fields)
	if err != nil {
		return event
	}
	parsed["record"] = record
	picked, err := json.Marshal(parsed)
	if err != nil {
		return event
	}
	return picked
}
