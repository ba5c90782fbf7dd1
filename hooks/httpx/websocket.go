package httpx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/bodies"
)

// pingInterval is below the time after which proxies commonly cut a silent connection.
const pingInterval = 20 * time.Second

// Socket is a WebSocket of a signed-in caller. Its messages are limited as the bodies of requests are.
type Socket struct {
	conn    *websocket.Conn
	request *core.RequestEvent
	budget  *bodies.Budget
	limit   bodies.Size

	loginMu sync.Mutex
	login   loginCheck
}

// ServeSocket upgrades a request, and closes the connection once serve returns. The caller's
// login is checked again whenever loginChanges has grown.
func ServeSocket(
	e *core.RequestEvent, loginChanges *atomic.Int64, budget *bodies.Budget, limit bodies.Size,
	serve func(context.Context, *Socket) error,
) error {
	if !strings.EqualFold(e.Request.Header.Get("Upgrade"), "websocket") {
		return e.BadRequestError("This is a WebSocket, and the request has no Upgrade header. A proxy may drop it.", nil)
	}
	conn, err := websocket.Accept(e.Response, e.Request, nil)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered with the cause
	}
	conn.SetReadLimit(-1) // Read has its own, with a message that names it
	// Messages are measured as the request's body would be.
	e.Request.ContentLength = -1
	e.Request.Header.Set("Content-Type", "application/json")
	s := &Socket{conn: conn, request: e, budget: budget, limit: limit}
	s.login = newLoginCheck(e, loginChanges)

	ctx, stop := context.WithCancel(e.Request.Context())
	defer stop()
	go s.ping(ctx)
	s.closeFor(serve(ctx, s))
	return nil
}

// ping ends with the connection, or ends it if the caller or their login is gone.
func (s *Socket) ping(ctx context.Context) {
	for {
		select {
		case <-time.After(pingInterval):
		case <-ctx.Done():
			return
		}
		if s.checkLogin() != nil {
			return
		}
		// A caller answers only while it reads, so its silence means nothing. A dead link fails the write.
		waiting, stop := context.WithTimeout(ctx, pingInterval)
		_ = s.conn.Ping(waiting)
		stop()
	}
}

func (s *Socket) closeFor(err error) {
	status, reason := websocket.StatusGoingAway, "The connection ends here. Replies go on."
	refusal, isRefusal := errors.AsType[*router.ApiError](APIError(err))
	switch {
	case isRefusal && refusal.Status == http.StatusRequestEntityTooLarge:
		status, reason = websocket.StatusMessageTooBig, refusal.Message
	case isRefusal && refusal.Status == http.StatusUnauthorized:
		status, reason = websocket.StatusPolicyViolation, refusal.Message
	case isRefusal && refusal.Status == http.StatusServiceUnavailable:
		status, reason = websocket.StatusTryAgainLater, refusal.Message
	case errors.Is(err, ErrLoginChanged):
		status, reason = websocket.StatusPolicyViolation, "The login's role has changed."
	}
	_ = s.conn.Close(status, fmt.Sprintf("%.120s", reason)) // it may be closed already
}

// Read returns the next message, and its memory. If ctx ends meanwhile, so does the connection.
func (s *Socket) Read(ctx context.Context) (message []byte, memory *Reservation, err error) {
	// Given ctx, the library would cut the connection without telling the caller why.
	stop := context.AfterFunc(ctx, func() { s.closeFor(context.Cause(ctx)) })
	defer stop()
	_, frames, err := s.conn.Reader(context.WithoutCancel(ctx))
	if err != nil {
		return nil, nil, err
	}
	buffer := &router.RereadableReadCloser{ReadCloser: io.NopCloser(frames)}
	defer buffer.Close()
	memory = NewReservation(s.request, s.budget, CallerKey(s.request.Auth))
	message, err = io.ReadAll(&checkedBody{ReadCloser: buffer, buffer: buffer, limit: s.limit, memory: memory})
	if err != nil {
		s.closeFor(bodyRefusal(s.request, &BodyRule{}, err))
	} else {
		err = s.checkLogin()
	}
	if err != nil {
		memory.Release()
		return nil, nil, err
	}
	return message, memory, nil
}

// Write sends a text message, unless the caller's login has been revoked or has changed its role.
func (s *Socket) Write(ctx context.Context, message []byte) error {
	if err := cmp.Or(context.Cause(ctx), s.checkLogin()); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), StalledReaderTimeout) // closing ends it sooner
	defer stop()
	return s.conn.Write(ctx, websocket.MessageText, message)
}

// checkLogin closes the connection if it fails.
func (s *Socket) checkLogin() error {
	s.loginMu.Lock()
	defer s.loginMu.Unlock()
	err := s.login.check()
	if err != nil {
		s.closeFor(err)
	}
	return err
}
