package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestUnknownAPIPathsGetAJSON404(t *testing.T) {
	t.Parallel()
	user := harness.Start(t, harness.Env{"CHATKEEP_URL": "https://example.com/chat"}).Member()

	paths := []string{"/api", "/api/", "/api/nothing", "/api/chat/a/b.html", "/v1", "/v1/", "/v1/nothing", "/chat/v1/x"}
	for _, path := range paths {
		for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"} {
			answer, message := user.Do(method, path, nil), "message"
			if strings.Contains(path, "/v1") {
				message = "error.message" // as OpenAI's clients expect it
			}
			if answer.Status != http.StatusNotFound || answer.Str(message) == "" {
				t.Errorf("%s %s gave %.80q", method, path, answer.Body)
			}
		}
		user.Do(http.MethodHead, path, nil).Want(http.StatusNotFound)
	}

	user.Do(http.MethodOptions, "/api/health", nil).Want(http.StatusNoContent)
	preflight := user.With("Origin", "https://example.org").With("Access-Control-Request-Method", "GET")
	preflight.Do(http.MethodOptions, "/api/nothing", nil).Want(http.StatusNoContent)
	user.Get("/apiary").OK()
}

func TestPagesAndLinksFollowTheProxysPrefix(t *testing.T) {
	t.Parallel()
	user := harness.Start(t).Member()

	for _, c := range []struct{ path, prefix, base string }{
		{"/", "", "./"},
		{"/index.html", "", "./"},
		{"/c/abc", "", "./../"},
		{"/agents/a%2Fb/chats/", "", "./../../../"},
		{"/c/abc", "/team/chat/", "/team/chat/"},
		{"/c/abc", "//example.org", "./../"},
		{"/c/abc", `/a"b`, "./../"},
	} {
		page := user.With("X-Forwarded-Prefix", c.prefix).Get(c.path).OK().Body
		if !strings.Contains(page, `<base href="`+c.base+`"`) {
			t.Errorf("%s under %q lacks the base %s:\n%s", c.path, c.prefix, c.base, page)
		}
	}

	feed := user.With("X-Forwarded-Prefix", "/chat").Post("/api/chat/feeds", map[string]any{"name": "Mine"}).OK()
	_, path, hasPrefix := strings.Cut(feed.Str("urls.atom"), "/chat/")
	if !hasPrefix {
		t.Fatalf("a feed's address lacks the prefix: %s", feed.Body)
	}
	if body := user.Get("/" + path).OK().Body; !strings.Contains(body, "/chat/history") {
		t.Errorf("a feed's links lack the prefix: %s", body)
	}
}
