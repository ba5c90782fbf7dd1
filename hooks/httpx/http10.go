package httpx

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
)

// WithMarkedEnd runs a handler that answers with server-sent events, so that even over HTTP/1.0
// a crash does not look like the answer's end. There a body ends when its connection closes,
// which the system also does for a process that was killed. Two signs tell the cases apart:
//
//   - Until the answer is complete, the socket is set to close with a reset, which a proxy reads as an error.
//   - The body is chunked, which nginx decodes whichever version it asked in. This sign also gets through
//     a relay that hides resets, such as Docker's. A proxy that passes the chunks on undecoded does no harm,
//     since each holds whole events, and an event parser skips the lines between them.
func WithMarkedEnd(e *core.RequestEvent, handler func() error) error {
	if e.Request.ProtoAtLeast(1, 1) {
		return handler()
	}
	conn, _, err := http.NewResponseController(e.Response).Hijack()
	if err != nil {
		return fmt.Errorf("take over an HTTP/1.0 connection: %w", err)
	}
	defer conn.Close()
	setResetOnClose(conn, true)

	original := e.Response
	defer func() { e.Response = original }()
	answer := &chunkedResponse{Conn: conn, header: original.Header(), out: bufio.NewWriter(conn)}
	e.Response = answer
	if err := handler(); err != nil {
		return err
	}
	setResetOnClose(conn, false)
	answer.end()
	return nil
}

type connKey struct{}

// WithConn is the server's ConnContext. It lets a download reach its socket.
func WithConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// resetUntilComplete gives a download over HTTP/1.0 the first of WithMarkedEnd's signs. It cannot
// have the second, because chunks that a proxy passed on undecoded would damage the file.
func resetUntilComplete(e *core.RequestEvent) (complete func()) {
	conn, known := e.Request.Context().Value(connKey{}).(net.Conn)
	if !known || e.Request.ProtoAtLeast(1, 1) {
		return func() {}
	}
	setResetOnClose(conn, true)
	return func() {
		if e.Written() {
			_ = e.Flush() // a reader that has left needs no end
		}
		setResetOnClose(conn, false)
	}
}

func setResetOnClose(conn net.Conn, reset bool) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	linger := -1 // the system's usual way
	if reset {
		linger = 0
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(linger) // it fails only for a connection that is gone
	}
}

// chunkedResponse is an http.ResponseWriter that sends each write as one chunk.
type chunkedResponse struct {
	net.Conn // for its deadlines
	header   http.Header
	out      *bufio.Writer // keeps an error until the next flush
	started  bool
}

func (r *chunkedResponse) Header() http.Header { return r.header }

func (r *chunkedResponse) WriteHeader(status int) {
	if r.started {
		return
	}
	r.started = true
	r.header.Set("Transfer-Encoding", "chunked")
	r.header.Set("Connection", "close")
	fmt.Fprintf(r.out, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = r.header.Write(r.out)
	_, _ = r.out.WriteString("\r\n")
}

func (r *chunkedResponse) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	if len(p) == 0 { // an empty chunk would be the end
		return 0, nil
	}
	if _, err := fmt.Fprintf(r.out, "%x\r\n%s\r\n", len(p), p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// FlushError is what http.ResponseController calls.
func (r *chunkedResponse) FlushError() error {
	r.WriteHeader(http.StatusOK)
	return r.out.Flush()
}

func (r *chunkedResponse) end() {
	_, _ = r.out.WriteString("0\r\n\r\n")
	_ = r.out.Flush() // a reader that has left needs no end
}
