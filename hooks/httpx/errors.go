// Package httpx holds what routes, record hooks and realtime topics share about HTTP: errors,
// parameters, server-sent events, downloads, and the limits on bodies and open streams.
package httpx

import (
	"errors"
	"net/http"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
)

// APIError gives an error its HTTP form. PocketBase would answer 400 to all that it
// does not know, which tells a client not to try again.
func APIError(err error) error {
	if _, done := errors.AsType[*router.ApiError](err); done || err == nil {
		return err
	}
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		return router.NewBadRequestError(invalid.Reason, validation.Errors{
			invalid.Field: validation.NewError("validation_invalid_value", invalid.Reason),
		})
	}
	if invalid, ok := errors.AsType[validation.Errors](err); ok {
		return router.NewBadRequestError("some values are not valid ("+invalid.Error()+")", invalid)
	}
	if forbidden, ok := errors.AsType[problem.ForbiddenError](err); ok {
		return router.NewForbiddenError(forbidden.Error(), nil)
	}
	if unauthorized, ok := errors.AsType[problem.UnauthorizedError](err); ok {
		return router.NewUnauthorizedError(unauthorized.Error(), nil)
	}
	if exceeded, ok := errors.AsType[*usage.ExceededError](err); ok {
		return budgetError(exceeded)
	}
	switch {
	case errors.Is(err, problem.ErrNotFound):
		return router.NewNotFoundError("", nil)
	case errors.Is(err, chat.ErrTaskLimit):
		return router.NewTooManyRequestsError(chat.ErrTaskLimit.Error(), nil)
	case errors.Is(err, problem.ErrStopped):
		return router.NewApiError(http.StatusServiceUnavailable, problem.ErrStopped.Error(), nil)
	default:
		return router.NewInternalServerError("", err)
	}
}

// UnreadableBody is the refusal of a body that cannot be parsed.
func UnreadableBody(cause error) error {
	return router.NewBadRequestError("The request's body cannot be read: "+cause.Error(), nil)
}

// IsDiskFull reports whether SQLite or the file system had no room for a write.
func IsDiskFull(err error) bool {
	return errors.Is(err, sqlite3.FULL) || errors.Is(err, syscall.ENOSPC)
}
