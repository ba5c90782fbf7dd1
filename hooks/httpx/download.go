package httpx

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

const pieceSize = 32 << 10

// StreamBody answers with what produce writes, for as long as the reader keeps
// taking it. A failure after the first byte breaks the connection off, since a
// clean end would look like a complete file.
func StreamBody(e *core.RequestEvent, mediaType string, produce func(io.Writer) error) error {
	header := e.Response.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no")

	complete := resetUntilComplete(e)
	control := http.NewResponseController(e.Response)
	err := control.SetReadDeadline(time.Time{})
	if err == nil {
		err = produce(deadlineWriter{e, control})
	}
	if err == nil {
		complete()
		return nil
	}
	if !e.Written() {
		complete()
		header.Del("Content-Type")
		header.Del("Content-Disposition")
		return err
	}
	if e.Request.Context().Err() == nil {
		e.App.Logger().Error("A download was broken off", "route", e.Request.Pattern, "error", err)
	}
	panic(http.ErrAbortHandler)
}

// deadlineWriter gives each write a deadline of its own, in place of the server's one for the whole answer.
type deadlineWriter struct {
	request *core.RequestEvent
	control *http.ResponseController
}

func (w deadlineWriter) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, pieceSize) {
		if err := w.request.Request.Context().Err(); err != nil {
			return written, err
		}
		if err := extendWriteDeadline(w.control); err != nil {
			return written, err
		}
		n, err := w.request.Response.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

var notASCII = regexp.MustCompile(`[^ -~]+`)

// Download is StreamBody for a file to be saved. Its name must be a safe one.
func Download(e *core.RequestEvent, name, mediaType string, produce func(io.Writer) error) error {
	// curl reads only the first name, which has to be ASCII.
	disposition := fmt.Sprintf("attachment; filename=%q", notASCII.ReplaceAllString(name, "_"))
	if notASCII.MatchString(name) {
		disposition += "; filename*=UTF-8''" + url.PathEscape(name)
	}
	e.Response.Header().Set("Content-Disposition", disposition)
	return StreamBody(e, mediaType, produce)
}
