//go:build services

package clients_test

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// client is a script that calls a server with a user's key, and prints a line for each step.
type client struct {
	t      *testing.T
	server *h.Server
	user   *h.Client
	script *exec.Cmd
	lines  *bufio.Scanner
}

func startClient(t *testing.T, server *h.Server, user *h.Client, file string) *client {
	script := exec.CommandContext(t.Context(), "node", file)
	if strings.HasSuffix(file, ".py") {
		script = exec.CommandContext(t.Context(), "../../../.tools/clients/bin/python", "-u", file)
	}
	script.Env = append(os.Environ(), "OPENAI_BASE_URL="+server.URL+"/v1", "OPENAI_API_KEY="+user.Key(nil).Secret(),
		"MODEL="+user.Get("/v1/models").OK().Str("data.0.id"))
	script.Stderr = t.Output()
	stdout, err := script.StdoutPipe()
	if err == nil {
		err = script.Start()
	}
	if err != nil {
		t.Fatal("the client does not start; make clients installs it:", err)
	}
	t.Cleanup(func() { _ = script.Wait() }) // it may still be writing to the log of a test that has failed
	return &client{t: t, server: server, user: user, script: script, lines: bufio.NewScanner(stdout)}
}

func (c *client) expect(lines ...string) {
	c.t.Helper()
	for _, want := range lines {
		if c.lines.Scan(); c.lines.Text() != want {
			c.t.Fatalf("the client printed %q, want %q", c.lines.Text(), want)
		}
	}
}

// surviveKills takes a script's first two steps: a plain call and a stream, each with a kill halfway.
func (c *client) surviveKills(model *h.Model, plain, streamed *h.Gate) {
	c.t.Helper()
	restart := func(gate *h.Gate) {
		c.server.Kill()
		gate.Open()
		c.server.Start()
	}
	c.expect("ready")
	model.AwaitCall("Plain", 1)
	c.user.Stream(c.user.List("tasks", "").OK().Str("items.0.id")).UntilText("one two")
	restart(plain)
	c.expect("plain: one two three four", "streaming: five six")
	restart(streamed)
	c.expect("cut", "recovered: five six seven")
}

func (c *client) wait() {
	c.t.Helper()
	if err := c.script.Wait(); err != nil {
		c.t.Fatal(err)
	}
}
