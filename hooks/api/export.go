package api

import (
	"io"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

var exportFormats = map[string]export.Format{
	"json": export.JSON, "markdown": export.Markdown, "md": export.Markdown, "csv": export.CSV, "html": export.HTML,
}

func (h *handlers) exportChat(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	format := exportFormats[query.OneOf("format", "json", "markdown", "md", "csv", "html")]
	view := export.View{Head: query.Get("head"), Tools: query.Flag("tools")}
	if err := query.Err(); err != nil {
		return err
	}
	memory := h.newReservation(e)
	defer memory.Release()
	exported, err := h.openChat(e, memory, func() (*export.Chat, error) {
		return h.app.Exporter.Open(actorOf(e), idOf(e), view)
	})
	if err != nil {
		return err
	}
	if e.Request.Method == http.MethodPost {
		return httpx.IssueTicket(e)
	}
	e.Response.Header().Set("Content-Security-Policy", export.PagePolicy)
	return httpx.Download(e, exported.FileName(format), format.MediaType, memory.Paced(func(w io.Writer) error {
		return exported.Write(w, format)
	}))
}

func (h *handlers) exportAll(e *core.RequestEvent) error {
	if e.HasSuperuserAuth() {
		return errSuperuserHasNoChats
	}
	if e.Request.Method == http.MethodPost {
		return httpx.IssueTicket(e)
	}
	return httpx.Download(e, export.ArchiveName(), "application/zip", h.inBatches(e, func(w io.Writer) error {
		_, err := h.app.Exporter.Archive(e.Request.Context(), w, actorOf(e))
		return err
	}))
}
