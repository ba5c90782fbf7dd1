package hooks

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

// stalledReader is how long a reader may take nothing before it is cut off. It
// loses nothing by that: its cursor brings it back to the same place.
const stalledReader = 2 * time.Minute

var errLoginChanged = errors.New("the login was revoked, or its role changed")

// eventStream writes server-sent events to a signed-in reader.
type eventStream struct {
	app     *app.App
	request *core.RequestEvent
	control *http.ResponseController
	// checked is the count of login changes when the reader's was last found good.
	checked int64
}

// streamEvents answers with the events that produce writes. If that fails, the
// connection is broken off, since a clean end would look like a complete reply.
func streamEvents(a *app.App, e *core.RequestEvent, produce func(*eventStream) error) error {
	releaseBody(e)
	header := e.Response.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")

	s := &eventStream{app: a, request: e, control: http.NewResponseController(e.Response)}
	// The server's own deadlines would end the stream after five minutes.
	err := errors.Join(s.control.SetReadDeadline(time.Time{}), s.extendDeadline(), s.control.Flush())
	if err == nil {
		err = produce(s)
	}
	if err != nil {
		if e.Request.Context().Err() == nil && !isOrdinaryEnd(err) {
			a.Logger().Error("A stream failed", "route", e.Request.Pattern, "error", err)
		}
		panic(http.ErrAbortHandler)
	}
	return nil
}

// isOrdinaryEnd reports whether a stream ended because its reader stalled or lost their
// login, or because the server is stopping.
func isOrdinaryEnd(err error) bool {
	refusal, refused := errors.AsType[*router.ApiError](err)
	return (refused && refusal.Status == http.StatusUnauthorized) || errors.Is(err, errLoginChanged) ||
		errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, reply.ErrStopped) || errors.Is(err, context.Canceled)
}

func (s *eventStream) write(frame []byte) error {
	if err := s.checkLogin(); err != nil {
		return err
	}
	return s.writeToAnyone(frame)
}

// writeToAnyone is for a frame that even a revoked login may have.
func (s *eventStream) writeToAnyone(frame []byte) error {
	if _, err := s.request.Response.Write(frame); err != nil {
		return err
	}
	return s.control.Flush()
}

func (s *eventStream) checkLogin() error {
	changes := s.app.LoginChanges.Load()
	if changes == s.checked {
		return nil
	}
	s.checked = changes
	now, err := currentLogin(s.request)
	if err == nil && chat.ActorOf(now) != chat.ActorOf(s.request.Auth) {
		return errLoginChanged
	}
	return err
}

func (s *eventStream) keepAlive() error {
	return errors.Join(s.extendDeadline(), s.write([]byte(": alive\n\n")))
}

func (s *eventStream) extendDeadline() error {
	return s.control.SetWriteDeadline(time.Now().Add(stalledReader))
}
