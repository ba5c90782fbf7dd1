package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// stubborn is a program that answers nothing, has a child, and ignores SIGTERM and the end of its input.
const stubborn = `trap '' TERM; /bin/sleep 300 & echo $$ $! > pids; wait`

func writeConfig(t *testing.T, dir, content string) harness.Env {
	path := filepath.Join(dir, "mcp.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return harness.Env{"CHATKEEP_MCP_CONFIG": path}
}

func isRunning(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(status), ") Z ")
}

func TestProgramsEndWithTheServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	entry := fmt.Sprintf(`{"command": "sh", "args": ["-c", %q], "cwd": %q}`, stubborn, dir)
	server := harness.New(t, writeConfig(t, dir, `{"mcpServers": {"lab": `+entry+`}}`))
	for _, end := range []func(){server.Kill, server.Stop} {
		_ = os.Remove(filepath.Join(dir, "pids")) // there is none the first time
		server.Start()
		var pids []string
		harness.Eventually(t, "the program to start", func() bool {
			written, _ := os.ReadFile(filepath.Join(dir, "pids"))
			pids = strings.Fields(string(written))
			return len(pids) == 2 && isRunning(pids[1])
		})
		end()
		harness.Eventually(t, "the program and its child to end", func() bool {
			return !isRunning(pids[0]) && !isRunning(pids[1])
		})
	}
}

func TestOnlyTheFileDefinesPrograms(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := harness.Start(t, writeConfig(t, dir, `{"mcpServers": {"lab": {"command": "false"}}}`))
	admin := server.Admin()
	id := admin.List(servers, "fromFile = true").OK().Str("items.0.id")
	admin.Update(servers, id, harness.Fields{"approval": "always", "readOnly": []string{"look"}}).OK()
	admin.Update(servers, id, harness.Fields{"url": server.URL}).Want(400)
	admin.Delete(servers, id).Want(400)

	server.Stop()
	writeConfig(t, dir, "{\"mcpServers\": {\n\"lab\": {\"command\": false}}}")
	output, err := server.Run("serve", "--http", strings.TrimPrefix(server.URL, "http://"))
	if err == nil || !strings.Contains(output, "mcp.json: line 2") {
		t.Errorf("a broken file gave %v: %s", err, output)
	}

	writeConfig(t, dir, `{"mcpServers": {}}`)
	server.Start()
	if left := check(admin, id); left.Str("approval") != "always" || !strings.Contains(left.Str("error"), "no longer") {
		t.Errorf("got %s", left.Body)
	}
	admin.Delete(servers, id).Want(204)
}
