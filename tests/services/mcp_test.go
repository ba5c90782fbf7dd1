//go:build services

package services_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// toolChat is a Chatkeep whose model calls whichever tool a test names.
type toolChat struct {
	t      *testing.T
	model  *harness.Model
	server *harness.Server
	admin  *harness.Client
}

func newToolChat(t *testing.T, env harness.Env) *toolChat {
	model := harness.NewModel(t)
	server := harness.Start(t, model.Env(), env)
	return &toolChat{t, model, server, server.Admin()}
}

func withPrograms(t *testing.T, entries harness.Fields) harness.Env {
	content, err := json.Marshal(harness.Fields{"mcpServers": entries})
	if err != nil {
		t.Fatal(err)
	}
	return harness.Env{"CHATKEEP_MCP_CONFIG": writeFile(t, t.TempDir(), "mcp.json", string(content))}
}

// inMCP is the path of a file in the folder mcp.
func inMCP(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("mcp", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// give makes a server the default agent's only one, with no approvals, and returns its record once it has answered.
func (c *toolChat) give(slug string) harness.Response {
	c.t.Helper()
	id := c.admin.List("tool_servers", fmt.Sprintf("slug = %q", slug)).OK().Str("items.0.id")
	c.admin.Update("tool_servers", id, harness.Fields{"approval": "never"}).OK()
	agent := c.admin.List("agents", "default = true").OK().Str("items.0.id")
	c.admin.Update("agents", agent, harness.Fields{"tools": []string{slug}}).OK()
	return c.admin.Post("/api/chat/tool-servers/"+id+"/check", nil).OK()
}

// call has the model call a tool in a new chat, and returns the stored call.
func (c *toolChat) call(name, arguments string) harness.JSON {
	c.t.Helper()
	prompt := harness.NewID()
	c.model.Run(prompt, harness.Use(name, arguments), harness.Reply{Text: "Done"})
	return c.admin.Wait(c.admin.Send("", prompt).Task).At("toolCalls.0")
}

func (c *toolChat) expect(name, arguments, status, words string, files int) {
	c.t.Helper()
	call := c.call(name, arguments)
	said := call.Str("result") + call.Str("error")
	if call.Str("status") != status || !strings.Contains(said, words) || call.Num("files.#") != files {
		c.t.Errorf("%s should be %s with %q and %d files: %s", name, status, words, files, call.Raw)
	}
}

// addListening adds a server that is starting to listen at address.
func (c *toolChat) addListening(slug, address string) {
	harness.Eventually(c.t, slug+" to listen", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	c.admin.Create("tool_servers", harness.Fields{"slug": slug, "url": "http://" + address + "/mcp"}).OK()
}

func TestServerEverything(t *testing.T) {
	everything := inMCP(t, "node_modules/.bin/mcp-server-everything")
	c := newToolChat(t, withPrograms(t, harness.Fields{
		"local": harness.Fields{"command": everything, "env": harness.Fields{"NAMED": "yes"}},
	}))
	address := harness.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	overHTTP := program(t, everything, "streamableHttp")
	overHTTP.Env = append(overHTTP.Env, "PORT="+port)
	runInBackground(t, overHTTP)
	c.addListening("remote", address)

	for _, slug := range []string{"remote", "local"} {
		if record := c.give(slug); record.Num("tools.#") < 10 {
			t.Fatalf("got %s", record.Body)
		}
		c.expect(slug+"__echo", `{"message":"昨晚 😀"}`, "done", "Echo: 昨晚 😀", 0)
		c.expect(slug+"__get-sum", `{"a":2,"b":"three"}`, "failed", "schema", 0)
		c.expect(slug+"__get-tiny-image", `{}`, "done", "image/png", 1)
		c.expect(slug+"__get-structured-content", `{"location":"Chicago"}`, "done", "temperature", 0)
		c.expect(slug+"__get-resource-links", `{"count":2}`, "done", "[Link to", 0)
		c.expect(slug+"__get-resource-reference", `{"resourceType":"Blob","resourceId":2}`, "done", "[File", 1)
		c.expect(slug+"__trigger-long-running-operation", `{"duration":1,"steps":2}`, "done", "completed", 0)
	}
	if env := c.call("local__get-env", `{}`).Str("result"); strings.Join(strings.Fields(env), "") != `{"NAMED":"yes"}` {
		t.Errorf("the program's environment is %s", env)
	}
}

// The entry is the one in the server's own manual, with npx and no environment.
func TestServerFilesystem(t *testing.T) {
	dir := t.TempDir()
	c := newToolChat(t, withPrograms(t, harness.Fields{"files": harness.Fields{
		"command": "npx", "cwd": inMCP(t, "."),
		"args": []string{"--offline", "--cache", t.TempDir(), "-y", "@modelcontextprotocol/server-filesystem", dir},
	}}))
	if record := c.give("files"); record.Str("error") != "" {
		t.Fatal(record.Str("error"))
	}
	path := filepath.Join(dir, "note.txt")
	c.expect("files__write_file", fmt.Sprintf(`{"path":%q,"content":"kept"}`, path), "done", "note.txt", 0)
	if written, err := os.ReadFile(path); string(written) != "kept" {
		t.Errorf("the file has %q: %v", written, err)
	}

	c.server.Kill()
	c.server.Start()
	c.expect("files__read_text_file", fmt.Sprintf(`{"path":%q}`, path), "done", "kept", 0)
	c.expect("files__read_text_file", fmt.Sprintf(`{"path":%q}`, path+".missing"), "failed", "ENOENT", 0)
	large := writeFile(t, dir, "large.txt", strings.Repeat("a line\n", 100_000))
	c.expect("files__read_text_file", fmt.Sprintf(`{"path":%q}`, large), "done", "result.txt", 1)
}

func TestServerOnThePythonSDK(t *testing.T) {
	script := inMCP(t, "server.py")
	c := newToolChat(t, withPrograms(t, harness.Fields{
		"local": harness.Fields{"command": "python3", "args": []string{script}},
	}))
	address := harness.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	runInBackground(t, program(t, "python3", script, port))
	c.addListening("remote", address)

	for _, slug := range []string{"remote", "local"} {
		if record := c.give(slug); record.Num("tools.#") != 3 {
			t.Fatalf("got %s", record.Body)
		}
		c.expect(slug+"__turn", `{"size":{"width":1,"height":2}}`, "done", `"width": 2`, 0)
		c.expect(slug+"__turn", `{"size":{"width":1}}`, "failed", "schema", 0)
		c.expect(slug+"__draw", `{}`, "done", "image/png", 1)
		c.expect(slug+"__fail", `{}`, "failed", "out of ink", 0)
	}
}
