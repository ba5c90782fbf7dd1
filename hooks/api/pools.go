package api

import (
	"net/http"

	"github.com/pocketbase/pocketbase/core"
)

// listPools tells of the pools that providers name or workers have joined.
func (h *handlers) listPools(e *core.RequestEvent) error {
	status, err := h.app.Gateway.Pools()
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, status)
}
