// Package operations_test tries what an operator relies on: commands, backups, metrics and logs.
package operations_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func start(t *testing.T, env h.Env) (*h.Server, *h.Model, *h.Client) {
	t.Helper()
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env(), env)
	return server, model, server.Member()
}

func TestHealthCommand(t *testing.T) {
	server, _, _ := start(t, nil)
	address := strings.TrimPrefix(server.URL, "http://")
	probe := h.New(t)
	probe.Dir = filepath.Join(probe.Dir, "absent")
	check := func(address, want string, healthy bool) {
		t.Helper()
		if output, err := probe.Run("health", "--http", address); (err == nil) != healthy || !strings.Contains(output, want) {
			t.Errorf("got %q and %v, want %q", output, err, want)
		}
	}

	check(address, "healthy", true)
	server.Stop()
	check(address, "refused", false)
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	check(other.Listener.Addr().String(), "answered 404", false)

	if _, err := os.Stat(probe.Dir); !os.IsNotExist(err) {
		t.Errorf("the data folder was touched: %v", err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"CHATKEEP_LOG_LEVEL": "loud", "CHATKEEP_PROXY_HEADER": "X-Real-IP, Forwarded"} {
		if output, err := h.New(t, h.Env{name: value}).Run("serve"); err == nil || !strings.Contains(output, name) {
			t.Errorf("%s=%s gave %q and %v", name, value, output, err)
		}
	}
}

func TestProxyHeaderIsTrustedOnlyWhenSet(t *testing.T) {
	server, _, _ := start(t, nil)
	seenAs := func() string {
		return server.Superuser().With("X-Forwarded-For", "198.51.100.1, 203.0.113.7").Get("/api/health").OK().Str("data.realIP")
	}
	h.Equal(t, "without the setting", seenAs(), "127.0.0.1")
	server.Stop()
	server.Env["CHATKEEP_PROXY_HEADER"] = "X-Forwarded-For"
	server.Start()
	h.Equal(t, "with it", seenAs(), "203.0.113.7")
}
