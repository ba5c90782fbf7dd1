package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/ingest"
	"github.com/chatkeep/chatkeep/app/problem"
)

// These handlers serve outside agents: their transcripts, their live activity and their keys.

// sync runs in the background, so that it goes on if the caller leaves.
func (h *handlers) sync(e *core.RequestEvent) error {
	if err := http.NewResponseController(e.Response).SetWriteDeadline(time.Time{}); err != nil {
		return err
	}
	account, err := accountOf(e)
	if err != nil {
		return err
	}
	var result ingest.Result
	err = h.app.Await(func(ctx context.Context) (err error) {
		result, err = h.app.Ingest.Sync(ctx, account)
		return err
	})
	if errors.Is(err, context.Canceled) {
		return e.Error(http.StatusServiceUnavailable, "The server is stopping; the next sync takes up the rest.", nil)
	}
	return answer(e, result, err)
}

func (h *handlers) syncStatus(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, h.app.Ingest.Status(actorOf(e)))
}

func (h *handlers) reportActivity(e *core.RequestEvent) error {
	_, key, _ := strings.Cut(e.Request.Header.Get("Authorization"), " ")
	reporter, err := h.app.Ingest.AgentOf(key)
	if errors.Is(err, problem.ErrNotFound) {
		return e.UnauthorizedError("This needs an agent's current key, as Authorization: Bearer.", nil)
	}
	if err != nil {
		return err
	}
	body, err := io.ReadAll(e.Request.Body)
	if err != nil {
		return err
	}
	signals, err := ingest.ParseSignals(body)
	if err != nil {
		return err
	}

	added, err := h.app.Ingest.Report(reporter, signals)
	return answer(e, map[string]int{"added": added}, err)
}

func (h *handlers) listAgentKeys(e *core.RequestEvent) error {
	keys, err := h.app.Ingest.Keys()
	return answerItems(e, keys, err)
}

func (h *handlers) issueAgentKey(e *core.RequestEvent) error {
	var key string
	event := audit.Event{Action: "agent_keys.create", Target: idOf(e)}
	err := audit.RecordWith(e.App, e.Auth, event, func(tx core.App) (err error) {
		key, err = ingest.IssueKey(tx, idOf(e))
		return err
	})
	return answer(e, map[string]string{"key": key}, err)
}

func (h *handlers) revokeAgentKey(e *core.RequestEvent) error {
	event := audit.Event{Action: "agent_keys.delete", Target: idOf(e)}
	err := audit.RecordWith(e.App, e.Auth, event, func(tx core.App) error { return ingest.RevokeKey(tx, idOf(e)) })
	return answerNoContent(e, err)
}
