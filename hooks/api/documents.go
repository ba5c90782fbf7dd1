package api

import (
	"cmp"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const defaultPassages = 10

type foundPassage struct {
	Document string `json:"document"`
	Name     string `json:"name"`
	Page     int    `json:"page"`
	Text     string `json:"text"`
}

func (h *handlers) searchDocuments(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	limit := min(cmp.Or(query.Count("limit"), defaultPassages), document.MaxResults)
	if err := query.Err(); err != nil {
		return err
	}
	scope, err := h.documentScope(e)
	if err != nil {
		return err
	}
	// The embedding model is asked first, so that no turn at the database is spent waiting for it.
	question := h.app.Documents.Ask(e.Request.Context(), query.Get("q"))
	passages, err := inTurn(h, e, func() ([]document.Passage, error) {
		return h.app.Documents.Search(e.Request.Context(), scope, question, limit)
	})

	items := make([]foundPassage, len(passages))
	for i, p := range passages {
		items[i] = foundPassage{p.Document, p.Name, max(p.Page, 1), p.Text}
	}
	return answerItems(e, items, err)
}

func (h *handlers) countDocuments(e *core.RequestEvent) error {
	scope, err := h.documentScope(e)
	if err != nil {
		return err
	}
	counts, err := h.app.Documents.Count(scope)
	return answer(e, counts, err)
}

func (h *handlers) documentScope(e *core.RequestEvent) (document.Scope, error) {
	query := httpx.ParamsOf(e)
	return h.app.Documents.ScopeOf(actorOf(e), query.Get("workspace"), query.Get("agent"))
}

func (h *handlers) embeddingStatus(e *core.RequestEvent) error {
	status, err := h.app.Documents.EmbeddingStatus()
	return answer(e, status, err)
}

func (h *handlers) chooseEmbedding(e *core.RequestEvent) error {
	var choice document.EmbeddingChoice
	if err := httpx.BindBody(e, &choice); err != nil {
		return err
	}
	if err := h.app.Documents.ChooseEmbedding(e.Request.Context(), e.Auth, choice); err != nil {
		return err
	}
	return h.embeddingStatus(e)
}
