package hooks

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/bodies"
)

const (
	// A message of 2 MB takes 12 if JSON escapes every character.
	maxBodyText   = 16 << 20
	maxBodyValues = 50_000
	// defaultBatchSize is PocketBase's, which it applies only after the body has been measured.
	defaultBatchSize = 128 << 20

	checkedBodyKey  = "chatkeep.checkedBody"
	activityPattern = "POST /api/chat/activity"
)

var (
	guestBody    = bodies.Size{Text: 128 << 10, Values: 2000}
	userBody     = bodies.Size{Text: maxBodyText, Values: maxBodyValues}
	aiSDKBody    = bodies.Size{Text: 32 << 20, Values: 250_000} // a whole chat, with files as data URLs
	activityBody = bodies.Size{Text: maxActivityBytes, Values: 2 * maxBodyValues}
)

// bodyLimit returns false for a body that needs no check.
func bodyLimit(e *core.RequestEvent) (bodies.Size, bool) {
	pattern := e.Request.Pattern
	switch {
	case e.Request.ContentLength == 0 || e.HasSuperuserAuth():
		return bodies.Size{}, false
	case pattern == activityPattern: // it reads the body only for an agent's key
		return activityBody, true
	case e.Auth == nil:
		return guestBody, true
	}
	switch pattern {
	case "POST /api/chat/import": // streamed, under limits of its own
		return bodies.Size{}, false
	case "POST /api/ai-sdk":
		return aiSDKBody, true
	case "POST /api/collections/{collection}/records", "PATCH /api/collections/{collection}/records/{id}":
		return withFiles(userBody, math.MaxInt64), true // PocketBase has limited them by the collection's fields
	case "POST /api/batch":
		return withFiles(userBody, cmp.Or(e.App.Settings().Batch.MaxBodySize, defaultBatchSize)), true
	default:
		return userBody, true
	}
}

func withFiles(limit bodies.Size, files int64) bodies.Size {
	limit.Files = files
	return limit
}

// bindBodies measures every body before it is parsed. PocketBase would parse it whole
// before it checks any rule, and would allow JSON the size that files may have.
func bindBodies(a *app.App, budget *bodies.Budget) {
	findBuffer := func(e *core.RequestEvent) error {
		if buffer, ok := e.Request.Body.(*router.RereadableReadCloser); ok && e.Request.ContentLength != 0 {
			e.Set(checkedBodyKey, &checkedBody{reservation: reservation{request: e, budget: budget}, buffer: buffer})
		}
		return e.Next()
	}
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		// The first comes ahead of PocketBase's limit, which hides the buffer, and the second after it.
		e.Router.Bind(&hook.Handler[*core.RequestEvent]{Priority: math.MinInt, Func: findBuffer})
		e.Router.Bind(&hook.Handler[*core.RequestEvent]{Priority: math.MaxInt - 1, Func: checkBody})
		return e.Next()
	})
}

func checkBody(e *core.RequestEvent) error {
	body, hasBody := e.Get(checkedBodyKey).(*checkedBody)
	limit, limited := bodyLimit(e)
	if !hasBody || !limited {
		return e.Next()
	}
	if err := bodies.CheckHead(e.Request, limit); err != nil {
		return bodyRefusal(e, err)
	}
	body.ReadCloser, body.limit, body.caller = e.Request.Body, limit, holderOf(e.Auth)
	if e.Request.Pattern == activityPattern {
		body.caller = e.Request.Header.Get("Authorization")
		e.Request.Header.Set("Content-Type", "application/json") // as the route reads it, whatever it is called
	}
	e.Request.Body = body
	defer body.release()
	err := e.Next()
	if body.refusal != nil { // the route has put it in its own words
		return bodyRefusal(e, body.refusal)
	}
	return err
}

// releaseBody gives back the memory of a body that has been parsed, in a request that stays open.
func releaseBody(e *core.RequestEvent) {
	if body, ok := e.Get(checkedBodyKey).(*checkedBody); ok && body.checked {
		_ = body.buffer.Close() // at worst a temporary file stays until the request ends
		body.release()
	}
}

func bodyRefusal(e *core.RequestEvent, err error) error {
	if tooLarge, ok := errors.AsType[bodies.TooLargeError](err); ok {
		message := tooLarge.Error()
		if e.Auth == nil && e.Request.Pattern != activityPattern {
			message += ", which is the limit without a valid login"
		}
		return e.Error(http.StatusRequestEntityTooLarge, message, nil)
	}
	_, isRefusal := errors.AsType[*router.ApiError](err)
	_, isDiskError := errors.AsType[*fs.PathError](err)
	if isRefusal || isDiskError {
		return apiError(err)
	}
	return unreadableBody(err)
}

// checkedBody measures a body at the first read, so that a route can refuse a request without reading it.
type checkedBody struct {
	io.ReadCloser
	reservation
	buffer *router.RereadableReadCloser // keeps what was measured, for the route to read
	limit  bodies.Size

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
	request := b.request.Request
	inMemory, releaseBuffer := b.budget.Buffer(request.ContentLength)
	defer releaseBuffer()
	b.buffer.MaxMemory = inMemory
	size, err := bodies.Measure(request, b.ReadCloser, b.limit)
	if err != nil {
		return err
	}
	b.Reread()

	return b.reserve(size)
}
