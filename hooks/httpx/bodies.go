package httpx

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/bodies"
)

const (
	bodyBufferKey  = "chatkeep.bodyBuffer"
	checkedBodyKey = "chatkeep.checkedBody"
)

// BodyRule says how a request's body is checked.
type BodyRule struct {
	Limit bodies.Size
	// Caller names the share of the budget that the body counts against.
	Caller string
	// AlwaysJSON is for a route that reads JSON whatever the Content-Type says.
	AlwaysJSON bool
	// ForGuests means that a valid login would have had a higher limit.
	ForGuests bool
}

// CheckBodies returns the middleware that measures every body before it is parsed. PocketBase
// would parse it whole before it checks any rule, and would allow JSON the size that files may
// have. ruleOf returns nil for a body that needs no check.
func CheckBodies(budget *bodies.Budget, ruleOf func(*core.RequestEvent) *BodyRule) []*hook.Handler[*core.RequestEvent] {
	check := func(e *core.RequestEvent) error { return checkBody(e, budget, ruleOf(e)) }
	return []*hook.Handler[*core.RequestEvent]{
		{Priority: math.MinInt, Func: findBodyBuffer}, // ahead of PocketBase's limit, which hides the buffer
		{Priority: math.MaxInt - 1, Func: check},      // after that limit
	}
}

func findBodyBuffer(e *core.RequestEvent) error {
	if buffer, ok := e.Request.Body.(*router.RereadableReadCloser); ok && e.Request.ContentLength != 0 {
		e.Set(bodyBufferKey, buffer)
	}
	return e.Next()
}

func checkBody(e *core.RequestEvent, budget *bodies.Budget, rule *BodyRule) error {
	buffer, hasBody := e.Get(bodyBufferKey).(*router.RereadableReadCloser)
	if !hasBody || rule == nil {
		return e.Next()
	}
	if err := bodies.CheckHead(e.Request, rule.Limit); err != nil {
		return bodyRefusal(e, rule, err)
	}
	if rule.AlwaysJSON {
		e.Request.Header.Set("Content-Type", "application/json")
	}
	memory := NewReservation(e, budget, rule.Caller)
	defer memory.Release()
	body := &checkedBody{ReadCloser: e.Request.Body, buffer: buffer, limit: rule.Limit, memory: memory}
	e.Request.Body = body
	e.Set(checkedBodyKey, body)

	err := e.Next()
	if body.refusal != nil { // err is the same refusal, in the route's less exact words
		return bodyRefusal(e, rule, body.refusal)
	}
	return err
}

// ReleaseBody gives back the memory of a body that has been parsed, in a request that stays open.
func ReleaseBody(e *core.RequestEvent) {
	if body, ok := e.Get(checkedBodyKey).(*checkedBody); ok && body.checked {
		_ = body.buffer.Close() // at worst a temporary file stays until the request ends
		body.memory.Release()
	}
}

func bodyRefusal(e *core.RequestEvent, rule *BodyRule, err error) error {
	tooLarge, isTooLarge := errors.AsType[bodies.TooLargeError](err)
	switch {
	case isTooLarge && !rule.ForGuests:
		return e.Error(http.StatusRequestEntityTooLarge, tooLarge.Error(), nil)
	case isTooLarge && e.Request.Header.Get("Authorization") != "":
		return e.UnauthorizedError("The login is not valid, or has expired. Sign in again.", nil)
	case isTooLarge:
		const note = ", which is the limit without a valid login"
		return e.Error(http.StatusRequestEntityTooLarge, tooLarge.Error()+note, nil)
	}
	_, isRefusal := errors.AsType[*router.ApiError](err)
	_, isDiskError := errors.AsType[*fs.PathError](err)
	if isRefusal || isDiskError {
		return APIError(err)
	}
	return UnreadableBody(err)
}

// checkedBody measures a body at the first read, so that a route can refuse a request without reading it.
type checkedBody struct {
	io.ReadCloser
	buffer *router.RereadableReadCloser // keeps what was measured, for the route to read
	limit  bodies.Size
	memory *Reservation

	checked bool
	refusal error
}

func (b *checkedBody) Read(p []byte) (int, error) {
	if !b.checked {
		b.checked = true
		b.refusal = b.check()
	}
	if b.refusal != nil {
		return 0, b.refusal
	}
	return b.ReadCloser.Read(p)
}

// Reread lets PocketBase parse the body more than once.
func (b *checkedBody) Reread() {
	if body, ok := b.ReadCloser.(router.Rereader); ok {
		body.Reread()
	}
}

func (b *checkedBody) check() error {
	request := b.memory.request.Request
	inMemory, releaseBuffer := b.memory.budget.Buffer(request.ContentLength)
	defer releaseBuffer()
	b.buffer.MaxMemory = inMemory
	size, err := bodies.Measure(request, b.ReadCloser, b.limit)
	if err != nil {
		return err
	}
	b.Reread()
	return b.memory.reserveForBody(size)
}
