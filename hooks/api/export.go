package api

import (
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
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
	if err := h.app.RecordChatReads(e.Auth, audit.ExportChat, idOf(e)); err != nil {
		return err
	}
	e.Response.Header().Set("Content-Security-Policy", export.PagePolicy)
	return httpx.Download(e, exported.FileName(format), format.MediaType, memory.Paced(func(w io.Writer) error {
		return exported.Write(w, format)
	}))
}

func (h *handlers) exportAll(e *core.RequestEvent) error {
	person, err := h.exportedPerson(e)
	if err != nil {
		return err
	}
	if e.Request.Method == http.MethodPost {
		return httpx.IssueTicket(e)
	}
	name := export.ArchiveName()
	if person.ID != actorOf(e).ID {
		read := audit.Event{Action: audit.ExportPerson, Target: person.ID, Person: person.ID}
		if err := audit.RecordReads(h.app.App, e.Auth, read); err != nil {
			return err
		}
		name = strings.TrimSuffix(name, ".zip") + "-" + person.ID + ".zip"
	}
	return httpx.Download(e, name, "application/zip", h.inBatches(e, func(w io.Writer) error {
		_, err := h.app.Exporter.Archive(e.Request.Context(), w, person)
		return err
	}))
}

// exportedPerson is the caller, or the user whom an admin names. The zip holds what that user would get themselves.
func (h *handlers) exportedPerson(e *core.RequestEvent) (access.Actor, error) {
	caller := actorOf(e)
	owner := cmp.Or(httpx.ParamsOf(e).Get("owner"), caller.ID)
	switch {
	case owner == "":
		return caller, errSuperuserHasNoChats
	case owner == caller.ID:
		return caller, nil
	case !caller.ReviewsChats():
		return caller, problem.ForbiddenError("only admins can export someone else's chats")
	case caller.KeptOut:
		return caller, access.ErrPrivateChats
	}
	user, err := records.ByID[access.User](h.app.App, owner)
	if err != nil {
		return caller, err
	}
	return user.Actor(), nil
}
