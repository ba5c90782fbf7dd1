package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) listAudit(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	filter := audit.Filter{User: query.Get("user"), Kind: query.AnyOr("kind", "reads", "changes")}
	page, perPage := max(1, query.Count("page")), chat.PageSize(query.Count("perPage"))
	if err := query.Err(); err != nil {
		return err
	}
	entries, err := audit.List(e.Request.Context(), h.app.App, filter, page, perPage)
	return answer(e, entries, err)
}
