package realtime

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/streams"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	placeKey = "chatkeep.streamPlace"

	maxGuestTopics = 20
	// A topic costs a query at each write that it may hear of, whoever makes it. One of Chatkeep's has a load of 1.
	recordTopicLoad     = 20
	collectionTopicLoad = 400
)

// limitConnections gives guests and each user a share of the open streams.
func (h handlers) limitConnections(e *core.RealtimeConnectRequestEvent) error {
	place, err := httpx.TakeStreamPlace(e.RequestEvent, h.app.Streams)
	if err != nil {
		e.Response.Header().Del("Content-Type") // the refusal is no stream
		return err
	}
	defer place.Release()
	e.Client.Set(placeKey, place)
	return e.Next()
}

// limitTopics counts a connection and its topics against the user who subscribes.
func limitTopics(e *core.RealtimeSubscribeRequestEvent) error {
	if e.Auth == nil {
		return limitGuestTopics(e)
	}
	if place, ok := e.Client.Get(placeKey).(*streams.Place); ok {
		if err := place.Assign(httpx.CallerKey(e.Auth), loadOf(e.Subscriptions)); err != nil {
			return httpx.StreamRefusal(e.RequestEvent, err)
		}
	}
	return e.Next()
}

func loadOf(topics []string) (load int) {
	for _, topic := range topics {
		switch {
		case !isOtherTopic(topic):
			load++
		case namesOneRecord(topic):
			load += recordTopicLoad
		default:
			load += collectionTopicLoad
		}
	}
	return load
}

// namesOneRecord is false for a topic with options, of which a connection could have many for the same record.
func namesOneRecord(topic string) bool {
	return strings.Contains(topic, "/") && !strings.ContainsAny(topic, "*?")
}

// limitGuestTopics leaves out the topics that can bring a guest nothing, so that they do not slow each write.
func limitGuestTopics(e *core.RealtimeSubscribeRequestEvent) error {
	e.Subscriptions = slices.DeleteFunc(e.Subscriptions, func(topic string) bool {
		name, _, _ := strings.Cut(topicName(topic), "/")
		collection, err := e.App.FindCachedCollectionByNameOrId(name)
		return err == nil && access.ClosedToGuests(collection)
	})
	if len(e.Subscriptions) > maxGuestTopics {
		message := fmt.Sprintf("Without a login, a connection can have %d topics.", maxGuestTopics)
		return e.TooManyRequestsError(message, nil)
	}
	return e.Next()
}

// limitSendTime cuts off a reader that takes nothing, for which PocketBase would wait for ever.
func limitSendTime(e *core.RealtimeMessageEvent) error {
	control := http.NewResponseController(e.Response)
	setErr := control.SetWriteDeadline(time.Now().Add(httpx.StalledReaderTimeout))
	sendErr := e.Next()
	clearErr := control.SetWriteDeadline(time.Time{})
	return errors.Join(setErr, sendErr, clearErr)
}
