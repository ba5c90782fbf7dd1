package api

import (
	"encoding/json"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/hooks/openapi"
)

func (h *handlers) serveOpenAPI(e *core.RequestEvent) error {
	document, err := openapi.Document(h.app.App, h.app.RootCmd.Version, h.publicURL(e))
	if err != nil {
		return err
	}
	// Unlike e.JSON, this sorts the names, so that two copies can be compared.
	body, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return e.Blob(http.StatusOK, "application/json", body)
}
