package tests

import (
	"os"
	"regexp"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// hooks/api checks the document's routes, and tests/services its schemas.
func TestOpenAPIIsServedWhole(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	document := server.Guest().With("X-Forwarded-Prefix", "/chat").Get("/openapi.json").OK()
	h.Equal(t, "the version", document.Str("openapi"), "3.1.0")
	h.Equal(t, "the server", document.Str("servers.0.url"), server.URL+"/chat")
	h.Equal(t, "a hidden field", document.Get("components.schemas.Webhook.properties.secret").Exists(), false)
	h.Equal(t, "a field", document.Str("components.schemas.Session.properties.pinned.type"), "boolean")

	all := func(pattern string) [][]string {
		return regexp.MustCompile(pattern).FindAllStringSubmatch(document.Body, -1)
	}
	ids := map[string]bool{}
	for _, id := range all(`"operationId":"(\w*)"`) {
		if ids[id[1]] || id[1] == "" {
			t.Errorf("the id %q does not name one operation", id[1])
		}
		ids[id[1]] = true
	}
	for _, page := range all(`docs/[\w-]+\.md`) {
		if _, err := os.Stat("../" + page[0]); err != nil {
			t.Error(err)
		}
	}
}
