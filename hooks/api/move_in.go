package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/movein"
	"github.com/chatkeep/chatkeep/app/problem"
)

func requireOwner(e *core.RequestEvent) error {
	if !actorOf(e).IsOwner() {
		return problem.ForbiddenError("only an owner can do this")
	}
	return e.Next()
}

func (h *handlers) moveInStatus(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, h.moves.Status())
}

func (h *handlers) uploadMoveIn(e *core.RequestEvent) error {
	accounts, err := movein.ParseAccounts(e.Request.URL.Query()["account"])
	if err != nil {
		return err
	}
	var status movein.Status
	err = h.receiveFile(e, func(_ context.Context, file upload) (err error) {
		status, err = h.moves.Receive(file.name, file.content, accounts)
		return err
	})
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, status)
}

func (h *handlers) startMoveIn(e *core.RequestEvent) error {
	status, err := h.moves.Start(e.Request.PathValue("id"), e.Auth)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, status)
}

func (h *handlers) stopMoveIn(e *core.RequestEvent) error {
	h.moves.Stop(e.Request.PathValue("id"))
	return e.NoContent(http.StatusNoContent)
}

// explainMoveFailure logs a fault of the server's own, since no request is there to do so.
func (h *handlers) explainMoveFailure(err error) string {
	if _, refused := errors.AsType[*problem.InvalidError](err); !refused && !errors.Is(err, context.Canceled) {
		h.app.Logger().Error("A move from Open WebUI failed", "error", err)
	}
	return importError(err).Error()
}
