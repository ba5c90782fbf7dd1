package aisdk_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// page is the real SDK, in testdata/page.mjs.
type page struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Reader
}

func openPage(t *testing.T, server *harness.Server, user *harness.Client) *page {
	t.Helper()
	examples, _ := filepath.Abs("../../examples")
	if _, err := os.Stat(filepath.Join(examples, "node_modules", "ai")); err != nil {
		t.Skip("the AI SDK is not installed; run npm ci in examples")
	}
	node := exec.CommandContext(t.Context(), "node", "testdata/page.mjs")
	node.Env = append([]string{
		"API=" + server.URL + api, "TOKEN=" + user.Token, "PACKAGE_JSON=" + filepath.Join(examples, "package.json"),
	}, os.Environ()...)
	node.Stderr = os.Stderr
	input, _ := node.StdinPipe()
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	return &page{t, input, bufio.NewReader(output)}
}

// begin starts a command, and returns a wait for the page's state after it.
func (p *page) begin(command string, argument fields) func() harness.JSON {
	argument["command"] = command
	_ = json.NewEncoder(p.input).Encode(argument)
	return func() harness.JSON {
		p.t.Helper()
		line, err := p.output.ReadString('\n')
		if err != nil {
			p.t.Fatalf("the page died in %s: %v", command, err)
		}
		return harness.JSON{Result: gjson.Parse(line)}
	}
}

// do runs a command that must succeed, and returns the page's last message.
func (p *page) do(command string, argument fields) harness.JSON {
	p.t.Helper()
	state := p.begin(command, argument)()
	if state.Str("status") != "ready" {
		p.t.Fatalf("after %s the page has %s", command, state.Raw)
	}
	return state.At("messages.@reverse.0")
}

// wantParts compares a message's parts: a text by its words, a call by its state, others by their type.
func wantParts(t *testing.T, message harness.JSON, want ...string) {
	t.Helper()
	var got []string
	for _, part := range message.Get("parts").Array() {
		switch kind := part.Get("type").Str; kind {
		case "text":
			got = append(got, part.Get("text").Str)
		case "dynamic-tool":
			got = append(got, part.Get("state").Str)
		default:
			got = append(got, kind)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the parts are %q, want %q", got, want)
	}
}
