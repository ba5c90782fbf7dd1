package httpx

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/streams"
)

// TakeStreamPlace counts a request that stays open against its caller's share of the streams.
// It gives the request a context that ends if it loses its place.
func TakeStreamPlace(e *core.RequestEvent, places *streams.Places) (*streams.Place, error) {
	ctx, disconnect := context.WithCancel(e.Request.Context()) // it also ends with the request
	e.Request = e.Request.WithContext(ctx)
	place, err := places.Take(CallerKey(e.Auth), e.RealIP(), disconnect)
	if err != nil {
		return nil, StreamRefusal(e, err)
	}
	return place, nil
}

// StreamRefusal gives an error of package streams its HTTP form.
func StreamRefusal(e *core.RequestEvent, err error) error {
	if errors.Is(err, streams.ErrLoad) {
		return e.TooManyRequestsError(err.Error(), nil)
	}
	return retrySoon(e, err.Error())
}

func retrySoon(e *core.RequestEvent, message string) error {
	e.Response.Header().Set("Retry-After", "5")
	return e.Error(http.StatusServiceUnavailable, message, nil)
}
