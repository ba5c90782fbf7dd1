package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func isForOpenAI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path+"/", "/v1/") }

// answerOpenAIError is the outermost middleware. It gives every error under /v1 OpenAI's shape, whoever made it.
func answerOpenAIError(e *core.RequestEvent) error {
	err := e.Next()
	if err == nil || !isForOpenAI(e.Request) || e.Written() {
		return err
	}
	failure := openAIErrorOf(e.Request, err)
	e.Response.Header().Set("X-Should-Retry", strconv.FormatBool(failure.Retry))
	return e.JSON(failure.Status, map[string]*openai.Error{"error": failure})
}

// wrapOpenAIError gives a route's error its status, for the middleware and the log between the two.
func wrapOpenAIError(e *core.RequestEvent) error {
	err := e.Next()
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		// The log gets the code alone, since a message may quote the request.
		return router.NewApiError(failure.Status, failure.Code, unlogged{failure})
	}
	if errors.Is(err, context.Canceled) { // the caller has left, or the server is stopping
		err = problem.ErrStopped
	}
	return httpx.APIError(err)
}

type unlogged struct{ failure *openai.Error }

func openAIErrorOf(r *http.Request, err error) *openai.Error {
	refusal := router.ToApiError(httpx.APIError(err))
	if wrapped, ok := refusal.RawData().(unlogged); ok {
		return wrapped.failure
	}
	if httpx.ExceededBudget(refusal) != nil {
		return openai.OverBudget(refusal.Message)
	}
	failure := &openai.Error{Status: refusal.Status, Message: refusal.Message}
	for field := range refusal.Data { // there is at most one
		failure.Param = field
	}
	switch status := refusal.Status; {
	case status == http.StatusBadRequest:
		failure.Code = "invalid_value"
	case status == http.StatusUnauthorized:
		failure.Code = "invalid_api_key"
	case status == http.StatusRequestEntityTooLarge:
		failure.Code = "request_too_large"
	case status == http.StatusNotFound && !strings.Contains(r.Pattern, "/v1/"):
		failure.Code = "unknown_url"
		failure.Message = fmt.Sprintf("Chatkeep has no route %s %.200s.", r.Method, r.URL.Path)
	case status == http.StatusTooManyRequests:
		failure.Code, failure.Retry = "rate_limit_exceeded", true
	case status >= http.StatusInternalServerError:
		failure.Retry = true
	}
	return failure
}

// requireOpenAICaller admits a user's key or login.
func requireOpenAICaller(e *core.RequestEvent) error {
	switch {
	case actorOf(e).ID != "":
		return e.Next()
	case e.HasSuperuserAuth():
		return errSuperuserHasNoChats
	default:
		return e.UnauthorizedError("Send a valid API key, as Authorization: Bearer <key>.", nil)
	}
}

func refuseVisitorsOpenAI(e *core.RequestEvent) error {
	if actorOf(e).IsVisitor() {
		return problem.ForbiddenError("a visitor cannot supply a history or instructions; use the chat routes")
	}
	return e.Next()
}
