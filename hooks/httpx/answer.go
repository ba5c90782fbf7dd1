package httpx

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// While other requests wait for its memory, a reader must take minProgress bytes in each progressInterval.
const (
	progressInterval = 3 * time.Second
	minProgress      = 1 << 20
)

var errTooSlow = errors.New("the reader was too slow, and others were waiting for its memory")

// Answer is a response that is kept back, so that building it does not depend on how fast the client reads.
type Answer struct {
	header http.Header
	status int
	body   net.Buffers
	Size   int64
}

// RecordAnswer runs the rest of the request, and returns what that wrote.
func RecordAnswer(e *core.RequestEvent) (*Answer, error) {
	response := e.Response
	defer func() { e.Response = response }()
	answer := &Answer{header: response.Header(), status: http.StatusOK}
	e.Response = answer
	return answer, e.Next()
}

// Header returns the headers that the answer will be sent with.
func (a *Answer) Header() http.Header { return a.header }

// WriteHeader keeps the status for later.
func (a *Answer) WriteHeader(status int) { a.status = status }

func (a *Answer) Write(p []byte) (int, error) {
	a.body = append(a.body, bytes.Clone(p))
	a.Size += int64(len(p))
	return len(p), nil
}

// Send writes the answer, for which memory has been reserved.
func (a *Answer) Send(e *core.RequestEvent, memory *Reservation) error {
	e.Response.WriteHeader(a.status)
	out := deadlineWriter{e, http.NewResponseController(e.Response)}
	if err := memory.Paced(a.writeBody)(out); err != nil {
		panic(http.ErrAbortHandler)
	}
	return nil
}

func (a *Answer) writeBody(w io.Writer) error {
	_, err := a.body.WriteTo(w)
	return err
}

// Paced returns produce for an answer that holds the reservation. A slow reader
// is cut off when other requests need the memory, and only then.
func (r *Reservation) Paced(produce func(io.Writer) error) func(io.Writer) error {
	if r.release == nil {
		return produce
	}
	return func(w io.Writer) error {
		paced := &pacedWriter{out: w}
		done, watched := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(watched)
			r.watch(paced, done)
		}()
		defer func() {
			close(done)
			<-watched
		}()
		return produce(paced)
	}
}

func (r *Reservation) watch(w *pacedWriter, done <-chan struct{}) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		progress := w.written.Swap(0)
		if progress < minProgress && w.writing.Load() && r.budget.IsAwaited(r.caller) {
			w.cutOff.Store(true)
			_ = http.NewResponseController(r.request.Response).SetWriteDeadline(time.Now()) // or the next write fails
		}
	}
}

// pacedWriter tells a reader that is slow from a server that is.
type pacedWriter struct {
	out             io.Writer
	written         atomic.Int64
	writing, cutOff atomic.Bool
}

func (w *pacedWriter) Write(p []byte) (total int, err error) {
	w.writing.Store(true)
	defer w.writing.Store(false)
	for total < len(p) {
		if w.cutOff.Load() {
			return total, errTooSlow
		}
		n, err := w.out.Write(p[total:min(total+pieceSize, len(p))])
		total += n
		w.written.Add(int64(n))
		if err != nil {
			return total, err
		}
	}
	return total, nil
}
