package httpx

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/problem"
)

// StalledReaderTimeout is how long a reader may take nothing before it is cut off. A reader of
// events loses nothing by that: its cursor brings it back to the same place.
const StalledReaderTimeout = 2 * time.Minute

// EventStream writes server-sent events to a signed-in reader.
type EventStream struct {
	request *core.RequestEvent
	control *http.ResponseController
	login   loginCheck
}

// StreamEvents answers with the events that produce writes. If that fails, the connection is
// broken off, since a clean end would look like a complete reply. The reader's login is
// checked again whenever loginChanges has grown.
func StreamEvents(e *core.RequestEvent, loginChanges *atomic.Int64, produce func(*EventStream) error) error {
	ReleaseBody(e)
	header := e.Response.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")

	s := &EventStream{request: e, control: http.NewResponseController(e.Response)}
	s.login = newLoginCheck(e, loginChanges)
	// The server's own deadlines would end the stream after five minutes.
	err := errors.Join(s.control.SetReadDeadline(time.Time{}), extendWriteDeadline(s.control), s.control.Flush())
	if err == nil {
		err = produce(s)
	}
	if err == nil {
		return nil
	}
	if e.Request.Context().Err() == nil && !IsOrdinaryEnd(err) {
		e.App.Logger().Error("A stream failed", "route", e.Request.Pattern, "error", err)
	}
	panic(http.ErrAbortHandler)
}

// IsOrdinaryEnd reports whether a stream ended because its reader stalled or lost their
// login, or because the server is stopping.
func IsOrdinaryEnd(err error) bool {
	if refusal, ok := errors.AsType[*router.ApiError](err); ok && refusal.Status == http.StatusUnauthorized {
		return true
	}
	return errors.Is(err, ErrLoginChanged) || errors.Is(err, os.ErrDeadlineExceeded) ||
		errors.Is(err, problem.ErrStopped) || errors.Is(err, context.Canceled)
}

// Send writes whole events, unless the reader's login has been revoked or has changed its role.
func (s *EventStream) Send(frames []byte) error {
	if err := s.login.check(); err != nil {
		return err
	}
	return s.SendToAnyone(frames)
}

// SendToAnyone is for events that even a revoked login may have.
func (s *EventStream) SendToAnyone(frames []byte) error {
	if _, err := s.request.Response.Write(frames); err != nil {
		return err
	}
	return s.control.Flush()
}

// KeepAlive sends a comment, and gives the reader more time.
func (s *EventStream) KeepAlive() error {
	return errors.Join(extendWriteDeadline(s.control), s.Send([]byte(": alive\n\n")))
}

func extendWriteDeadline(control *http.ResponseController) error {
	return control.SetWriteDeadline(time.Now().Add(StalledReaderTimeout))
}
