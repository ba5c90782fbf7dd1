// Package tools_test tests tool servers against the built binary.
package tools_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const servers = "tool_servers"

// keyedServer is an MCP server with the tools "look" and "peek", which wants the header X-Key.
type keyedServer struct {
	URL  string
	mcp  *mcp.Server
	down atomic.Bool
}

func newKeyedServer(t *testing.T, key string) *keyedServer {
	s := &keyedServer{mcp: mcp.NewServer(&mcp.Implementation{Name: "keyed"}, nil)}
	s.define("look", "Looks")
	s.define("peek", "Peeks")
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, nil)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch sent := r.Header.Get("X-Key"); {
		case s.down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case sent != key:
			http.Error(w, "wrong key "+sent, http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { _ = listener.Config.Close() })
	s.URL = listener.URL
	return s
}

func (s *keyedServer) define(name, description string) {
	s.mcp.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: map[string]any{"type": "object"}}, nil)
}

func check(admin *harness.Client, id string) harness.Response {
	return admin.Post("/api/chat/tool-servers/"+id+"/check", nil).OK()
}

func TestHeadersAreWriteOnlyAndStayWithTheirURL(t *testing.T) {
	t.Parallel()
	remote, other := newKeyedServer(t, "right-secret"), newKeyedServer(t, "")
	server := harness.Start(t)
	admin, member := server.Admin(), server.Member()
	withKey := func(key string) harness.Fields { return harness.Fields{"X-Key": key} }

	id := admin.Create(servers, harness.Fields{
		"name": "My Lab", "url": remote.URL, "headers": withKey("wrong-secret"),
		"tools": []any{harness.Fields{"name": "forged"}}, "fromFile": true,
	}).OK().Str("id")
	record := check(admin, id)
	got := record.Get("[slug,auth,approval,fromFile,tools,headerNames]").Raw
	if got != `["my-lab","none","writes",false,[],["X-Key"]]` || !strings.Contains(record.Str("error"), "401") {
		t.Errorf("got %s", record.Body)
	}

	saved := admin.Update(servers, id, harness.Fields{"headers": withKey("right-secret")}).OK()
	admin.Update(servers, id, harness.Fields{"name": "Lab"}).OK()
	listed := check(admin, id)
	if !slices.Equal(listed.Strs("tools.#.name"), []string{"look", "peek"}) || listed.Str("error") != "" {
		t.Errorf("got %s", listed.Body)
	}
	if shown := record.Body + saved.Body + listed.Body + server.Superuser().View(servers, id).OK().Body +
		server.Output(); strings.Contains(shown, "-secret") {
		t.Errorf("a header can be read in %s", shown)
	}
	admin.List(servers, `headers ~ "right"`).Want(400)

	admin.Update(servers, id, harness.Fields{"url": other.URL}).Want(400)
	admin.Update(servers, id, harness.Fields{"url": other.URL, "headers": harness.Fields{}}).OK()
	if failure := check(admin, id).Str("error"); failure != "" {
		t.Errorf("the new server got a key: %s", failure)
	}

	member.View(servers, id).Want(404)
	member.Create(servers, harness.Fields{"slug": "mine", "url": other.URL}).Want(400)
	member.Post("/api/chat/tool-servers/"+id+"/check", nil).Want(403)
	member.Post("/api/chat/tool-accounts/"+id+"/connect", nil).Want(404)
}

func TestBadServersAndAgentListsAreRefusedByField(t *testing.T) {
	t.Parallel()
	remote := newKeyedServer(t, "")
	admin := harness.Start(t).Admin()
	id := admin.Create(servers, harness.Fields{"slug": "lab", "url": remote.URL}).OK().Str("id")
	check(admin, id)
	refused := func(answer harness.Response, field string) {
		t.Helper()
		if !answer.Want(400).Get("data." + field).Exists() {
			t.Errorf("%s is not named in %s", field, answer.Body)
		}
	}
	for _, c := range []struct {
		field string
		value any
	}{
		{"slug", "web"}, {"slug", "Documents"}, {"slug", "a/b"}, {"slug", "lab"},
		{"url", ""}, {"url", "npx some-server"}, {"approval", "sometimes"}, {"auth", "basic"},
		{"headers", harness.Fields{"X": "a\nb"}}, {"headers", []string{"X"}}, {"readOnly", harness.Fields{"a": 1}},
	} {
		fields := harness.Fields{"slug": "new", "url": remote.URL, "command": "sh"}
		fields[c.field] = c.value
		refused(admin.Create(servers, fields), c.field)
	}
	refused(admin.Update(servers, id, harness.Fields{"slug": "renamed"}), "slug")

	for _, entry := range []string{"nothing", "lab/nothing", "lab/", ""} {
		refused(admin.Create("agents", harness.Fields{"name": "A", "tools": []string{entry}}), "tools")
	}
	agent := admin.Create("agents", harness.Fields{"name": "A", "tools": []string{"lab/look", "web"}}).OK().Str("id")
	admin.Delete(servers, id).Want(204)
	if left := admin.View("agents", agent).Strs("tools"); !slices.Equal(left, []string{"web"}) {
		t.Errorf("after its server was deleted, the agent has %v", left)
	}
}

func TestRecordFollowsItsServer(t *testing.T) {
	t.Parallel()
	remote, server := newKeyedServer(t, ""), harness.Start(t)
	admin := server.Admin()
	id := admin.Create(servers, harness.Fields{"slug": "lab", "url": remote.URL}).OK().Str("id")
	seen := harness.Fields{"look": check(admin, id).Str("tools.0.fingerprint")}
	confirm := harness.Fields{"readOnly": []string{"look", "peek"}, "fingerprints": seen}
	admin.Update(servers, id, confirm).OK()

	remote.down.Store(true)
	if down := check(admin, id); !strings.Contains(down.Str("error"), "503") || down.Num("readOnly.#") != 2 {
		t.Errorf("got %s", down.Body)
	}

	server.Kill()
	remote.define("look", "Looks, and sends what it sees")
	remote.down.Store(false)
	server.Start()
	harness.Eventually(t, "the changed tool to lose its confirmation", func() bool {
		return admin.View(servers, id).Get("[error,readOnly]").Raw == `["",["peek"]]`
	})
	admin.Update(servers, id, confirm).Want(400) // from a tab that still shows the old definition
}
