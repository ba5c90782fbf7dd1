package hooks

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer"
)

// stalledUpload is how long an upload may send nothing before it is cut off.
const stalledUpload = 2 * time.Minute

var errImportStopped = router.NewApiError(http.StatusServiceUnavailable, "The server stopped during the import. Import the file again to finish.", nil)

func bindImport(a *app.App) {
	a.RootCmd.AddCommand(importCommand(a))
	uploads := importer.NewUploads(a.Chats, func(err error) string { return importError(err).Error() })

	routes(a, "/api/chat/import", func(group *routeGroup) {
		group.Bind(apis.RequireAuth(chat.Users))
		group.POST("", func(e *core.RequestEvent) error { return receiveImport(a, uploads, e) }).Unbind(apis.DefaultBodyLimitMiddlewareId)
		group.GET("", func(e *core.RequestEvent) error { return e.JSON(http.StatusOK, uploads.Status(chat.ActorOf(e.Auth))) })
	})
}

// receiveImport runs the import as background work, so that it goes on if the
// caller leaves after the upload, and so that the database outlasts it.
func receiveImport(a *app.App, uploads *importer.Uploads, e *core.RequestEvent) error {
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
	e.Request.Body = patientBody{e.Request.Body, control}
	name, content, err := uploadedFile(e.Request)
	if err != nil {
		return err
	}

	var report importer.Report
	err = a.Await(func(ctx context.Context) (err error) {
		defer context.AfterFunc(ctx, func() { _ = control.SetReadDeadline(time.Now()) })()
		report, err = uploads.Import(ctx, chat.ActorOf(e.Auth), paramsOf(e).Get("workspace"), name, content)
		return err
	})
	if err != nil {
		return importError(err)
	}
	return e.JSON(http.StatusOK, report)
}

func uploadedFile(r *http.Request) (name string, content io.Reader, err error) {
	form, err := r.MultipartReader()
	for err == nil {
		var part *multipart.Part
		if part, err = form.NextPart(); err == nil && part.FormName() == "file" {
			return cmp.Or(part.FileName(), "the file"), part, nil
		}
	}
	return "", nil, chat.Invalid("file", "send the export as the field file of a multipart form")
}

func importError(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return errImportStopped
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, sqlite3.FULL):
		return router.NewApiError(http.StatusInsufficientStorage, "The server's disk is full. Make room, then import the file again to finish.", err)
	default:
		return apiError(err)
	}
}

// patientBody gives an upload all the time that it needs, as long as it moves.
type patientBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	if err := b.control.SetReadDeadline(time.Now().Add(stalledUpload)); err != nil {
		return 0, err
	}
	return b.ReadCloser.Read(p)
}
