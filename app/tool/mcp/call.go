package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/app/tool"
)

var (
	errTooLarge = fmt.Errorf("the tool's answer is larger than %d MB, which is the limit, and could not be read",
		tool.MaxResultBytes>>20)
	errBrokenOff = errors.New("the connection to the tool's server ended before its answer came")
)

// refusals are the statuses with which a server turns a request away without acting on it.
var refusals = []int{
	http.StatusTemporaryRedirect, http.StatusPermanentRedirect, http.StatusBadRequest, http.StatusUnauthorized,
	http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable,
	http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusTooManyRequests,
}

// undecidedCodes are the JSON-RPC errors that are no tool's answer: a gateway's timeout, and the
// SDK's own codes for a connection that closes or fails.
var undecidedCodes = []int64{-32001, -32003, -32004, -32005}

// call sends one call, once. Whatever goes wrong, it is for the model or a person to try again.
func (c *connection) call(ctx context.Context, caller tool.Caller, call tool.Call) (tool.Result, error) {
	session := c.beginCall()
	if session == nil {
		return tool.Result{}, tool.NotSent(errDown)
	}
	ctx, exchange := withExchange(ctx, true)
	defer exchange.abort(nil)
	result, err := session.CallTool(ctx, &sdk.CallToolParams{
		Name:      call.Name,
		Arguments: call.Arguments,
		Meta: sdk.Meta{
			"chatkeep/callId": call.ID,
			"chatkeep/user":   map[string]string{"id": caller.UserID, "externalId": caller.ExternalID},
		},
	})
	c.endCall(err != nil)
	if err == nil {
		return resultOf(result), nil
	}
	return c.server.outcomeOf(exchange, cmp.Or(context.Cause(ctx), err))
}

func (c *connection) beginCall() *sdk.ClientSession {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.session != nil {
		c.calls++
	}
	return c.session
}

// endCall has the session checked before its next use if the call failed.
func (c *connection) endCall(failed bool) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.calls--
	c.usedAt = time.Now()
	c.stale = c.stale || failed
}

// outcomeOf sorts a failed call: it has not run, its tool has answered with an error, or nobody knows.
func (s *server) outcomeOf(e *exchange, err error) (tool.Result, error) {
	status := int(e.status.Load())
	answer, answered := errors.AsType[*jsonrpc.Error](err)
	answered = answered && !slices.Contains(undecidedCodes, answer.Code)
	switch {
	case !e.sent.Load():
		return tool.Result{}, tool.NotSent(forUsers(err))
	case answered && (status < http.StatusMultipleChoices || status == http.StatusBadRequest):
		return tool.Failure(fmt.Sprintf("Error %d: %s", answer.Code, answer.Message)), nil
	case slices.Contains(refusals, status):
		return tool.Result{}, tool.NotSent(s.callRefusal(e))
	case status >= http.StatusMultipleChoices:
		return tool.Result{}, fmt.Errorf("the tool's server answered %s", describeStatus(status))
	case errors.Is(err, errTooLarge):
		return tool.Result{}, errTooLarge
	default:
		return tool.Result{}, errBrokenOff
	}
}

func (s *server) callRefusal(e *exchange) error {
	status := int(e.status.Load())
	switch {
	case s.oauth && len(missingScopes(e)) > 0:
		return errMoreScopes
	case s.oauth && status == http.StatusUnauthorized:
		return errors.New("the sign-in to the tool's server had expired; the call can be made again")
	case status == http.StatusNotFound:
		return errors.New("the session with the tool's server had ended; the call can be made again")
	default:
		return fmt.Errorf("the tool's server refused the call with %s", describeStatus(status))
	}
}
