package hooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/streams"
)

const (
	placesKey = "chatkeep.streamPlaces"
	placeKey  = "chatkeep.streamPlace"

	maxGuestTopics = 20
	// A collection's topic costs a query at each write to that collection. One of Chatkeep's has a load of 1.
	collectionTopicLoad = 20
)

// bindStreams gives guests and each user a share of the open streams, and of the realtime topics.
func bindStreams(a *app.App) {
	a.Store().Set(placesKey, streams.New(a.Config.StreamLimit))

	a.OnRealtimeConnectRequest().BindFunc(func(e *core.RealtimeConnectRequestEvent) error {
		place, err := takePlace(e.RequestEvent)
		if err != nil {
			e.Response.Header().Del("Content-Type") // the refusal is no stream
			return err
		}
		defer place.Release()
		e.Client.Set(placeKey, place)
		return e.Next()
	})
	a.OnRealtimeSubscribeRequest().BindFunc(func(e *core.RealtimeSubscribeRequestEvent) error {
		if e.Auth == nil {
			return subscribeGuest(e)
		}
		if place, ok := e.Client.Get(placeKey).(*streams.Place); ok {
			if err := place.Assign(holderOf(e.Auth), loadOf(e.Subscriptions)); err != nil {
				return streamRefusal(e.RequestEvent, err)
			}
		}
		return e.Next()
	})
}

// asStream is the middleware for a route that stays open. It goes after the one that requires a login.
func asStream() *hook.Handler[*core.RequestEvent] {
	return asStreamIf(func(*core.RequestEvent) bool { return true })
}

// asStreamIf is for a route that stays open for some requests only.
func asStreamIf(staysOpen func(*core.RequestEvent) bool) *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Func: func(e *core.RequestEvent) error {
		if !staysOpen(e) {
			return e.Next()
		}
		place, err := takePlace(e)
		if err != nil {
			return err
		}
		defer place.Release()
		return e.Next()
	}}
}

// takePlace gives the request a context that ends if it loses its place.
func takePlace(e *core.RequestEvent) (*streams.Place, error) {
	ctx, disconnect := context.WithCancel(e.Request.Context()) // it also ends with the request
	e.Request = e.Request.WithContext(ctx)
	places := e.App.Store().Get(placesKey).(*streams.Places)
	place, err := places.Take(holderOf(e.Auth), e.RealIP(), disconnect)
	if err != nil {
		return nil, streamRefusal(e, err)
	}
	return place, nil
}

func streamRefusal(e *core.RequestEvent, err error) error {
	if errors.Is(err, streams.ErrLoad) {
		return e.TooManyRequestsError(err.Error(), nil)
	}
	e.Response.Header().Set("Retry-After", "5")
	return e.Error(http.StatusServiceUnavailable, err.Error(), nil)
}

// holderOf names whose share a request counts against. All guests have one between them.
func holderOf(auth *core.Record) string {
	if auth == nil {
		return streams.Guest
	}
	return auth.Collection().Id + "/" + auth.Id
}

func loadOf(topics []string) (load int) {
	for _, topic := range topics {
		if isOtherTopic(topic) {
			load += collectionTopicLoad
		} else {
			load++
		}
	}
	return load
}

// subscribeGuest leaves out the topics that can bring a guest nothing, so that they do not slow each write.
func subscribeGuest(e *core.RealtimeSubscribeRequestEvent) error {
	e.Subscriptions = slices.DeleteFunc(e.Subscriptions, func(topic string) bool {
		name, _, _ := strings.Cut(topic, "?")
		name, _, _ = strings.Cut(name, "/")
		collection, err := e.App.FindCachedCollectionByNameOrId(name)
		return err == nil && access.ClosedToGuests(collection)
	})
	if len(e.Subscriptions) > maxGuestTopics {
		message := fmt.Sprintf("Without a login, a connection can have %d topics.", maxGuestTopics)
		return e.TooManyRequestsError(message, nil)
	}
	return e.Next()
}
