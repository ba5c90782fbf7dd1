package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// stalledUploadTimeout is how long an upload may send nothing before it is cut off.
const stalledUploadTimeout = 2 * time.Minute

func (h *handlers) importStatus(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, h.uploads.Status(actorOf(e)))
}

func (h *handlers) importUpload(e *core.RequestEvent) error {
	var report importer.Report
	err := h.receiveFile(e, func(ctx context.Context, file upload) (err error) {
		report, err = h.uploads.Import(ctx, actorOf(e), httpx.ParamsOf(e).Get("workspace"), file.name, file.content)
		return err
	})
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, report)
}

// upload is a file that is still arriving.
type upload struct {
	name    string
	content io.Reader
}

// receiveFile runs use as background work, so that it goes on if the caller
// leaves after the upload, and so that the database outlasts it.
func (h *handlers) receiveFile(e *core.RequestEvent, use func(context.Context, upload) error) error {
	if e.Request.ContentLength > importer.MaxFileBytes {
		return router.NewApiError(http.StatusRequestEntityTooLarge, importer.ErrTooLarge.Error(), nil)
	}
	// The server's own deadlines would end the request after five minutes.
	control := http.NewResponseController(e.Response)
	if err := control.SetWriteDeadline(time.Time{}); err != nil {
		return err
	}
	// PocketBase would keep a second copy of the body, so that it can be read again.
	if body, ok := e.Request.Body.(*router.RereadableReadCloser); ok {
		e.Request.Body = body.ReadCloser
	}
	e.Request.Body = deadlineReader{e.Request.Body, control}
	name, content, err := uploadedFile(e.Request)
	if err != nil {
		return err
	}

	return importError(h.app.Await(func(ctx context.Context) error {
		// At shutdown, a read that is waiting for the caller must end.
		stop := context.AfterFunc(ctx, func() { _ = control.SetReadDeadline(time.Now()) })
		defer stop()
		return use(ctx, upload{name, content})
	}))
}

func uploadedFile(r *http.Request) (name string, content io.Reader, err error) {
	missing := problem.Invalid("file", "send the export as the field file of a multipart form")
	form, err := r.MultipartReader()
	if err != nil {
		return "", nil, missing
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return "", nil, missing
		}
		if part.FormName() == "file" {
			return cmp.Or(part.FileName(), "the file"), part, nil
		}
	}
}

func importError(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		const message = "The server stopped during the import. Import the file again to finish."
		return router.NewApiError(http.StatusServiceUnavailable, message, nil)
	case httpx.IsDiskFull(err):
		const message = "The server's disk is full. Make room, then import the file again to finish."
		return router.NewApiError(http.StatusInsufficientStorage, message, err)
	default:
		return httpx.APIError(err)
	}
}

// deadlineReader gives each read a deadline of its own, so an upload may take any time as long as it moves.
type deadlineReader struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b deadlineReader) Read(p []byte) (int, error) {
	if err := b.control.SetReadDeadline(time.Now().Add(stalledUploadTimeout)); err != nil {
		return 0, err
	}
	return b.ReadCloser.Read(p)
}
