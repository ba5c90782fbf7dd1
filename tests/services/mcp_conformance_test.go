//go:build services

package services_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// skipped are the scenarios of optional features that Chatkeep does not have, and one that it fails.
var skipped = map[string]string{
	"elicitation-sep1034-client-defaults": "a server cannot ask the user questions",
	"auth/basic-cimd":                     "Chatkeep registers, since most have no public address for a client document",
	"auth/client-credentials-jwt":         "an extension for clients without a user",
	"auth/client-credentials-basic":       "an extension for clients without a user",
	"auth/cross-app-access-complete-flow": "an extension for companies' identity providers",

	"auth/2025-03-26-oauth-metadata-backcompat": "its metadata names another issuer, which the SDK refuses",
}

// scenario is what mcp/relay.mjs passes on.
type scenario struct {
	URL          string `json:"url"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
}

func TestMCPConformance(t *testing.T) {
	suite := inMCP(t, "node_modules/.bin/conformance")
	list, err := program(t, suite, "list", "--client").Output()
	names := regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(string(list), -1)
	if err != nil || len(names) <= len(skipped) {
		t.Fatalf("the suite lists %s: %v", list, err)
	}
	// The suite's authorization servers are on other ports of this machine.
	chat := newToolChat(t, harness.Env{"CHATKEEP_OUTBOUND_ALLOW": "127.0.0.1/32,::1/128"})
	for _, match := range names {
		t.Run(match[1], func(t *testing.T) {
			if reason := skipped[match[1]]; reason != "" {
				t.Skip(reason)
			}
			c := &toolChat{t, chat.model, chat.server, chat.admin.In(t)}
			c.runScenario(suite, match[1])
		})
	}
}

// runScenario has the suite start its servers and judge, while Chatkeep is the client.
func (c *toolChat) runScenario(suite, name string) {
	begun, played := make(chan scenario), make(chan struct{})
	relay := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var s scenario
		_ = json.NewDecoder(r.Body).Decode(&s) // without a URL the scenario fails
		begun <- s
		select {
		case <-played:
		case <-c.t.Context().Done():
		}
	}))
	c.t.Cleanup(relay.Close)

	client := "node " + inMCP(c.t, "relay.mjs") + " " + relay.URL
	judge := program(c.t, suite, "client", "--scenario", name, "--command", client, "--timeout", "120000")
	judge.Dir = os.TempDir()
	var report []byte
	verdict := make(chan error, 1)
	go func() {
		var err error
		report, err = judge.CombinedOutput()
		verdict <- err
	}()
	select {
	case s := <-begun:
		c.play(s, strings.HasPrefix(name, "auth/"))
		close(played)
	case err := <-verdict:
		c.t.Fatalf("the suite ran no client: %v\n%s", err, report)
	}
	if err := <-verdict; err != nil || !strings.Contains(string(report), "OVERALL: PASSED") {
		c.t.Errorf("%v\n%s", err, report)
	}
}

// play does what an admin would: add the server, sign in, call its first tool, and sign in again if told to.
func (c *toolChat) play(s scenario, signsIn bool) {
	fields := harness.Fields{"slug": "suite", "url": s.URL, "clientId": s.ClientID, "clientSecret": s.ClientSecret}
	if signsIn {
		fields["auth"] = "oauth"
	}
	id := c.admin.Create("tool_servers", fields).OK().Str("id")
	defer c.admin.Delete("tool_servers", id)
	for range 2 {
		if signsIn && !c.signIn(id) {
			return
		}
		tool := c.give("suite").At("tools.0")
		if !tool.Exists() {
			return
		}
		arguments := cmp.Or(map[string]string{"add_numbers": `{"a":5,"b":3}`}[tool.Str("name")], "{}")
		call := c.call("suite__"+tool.Str("name"), arguments)
		if call.Str("status") == "done" {
			return
		}
		if !strings.Contains(call.Str("error"), "further permissions") {
			c.t.Fatalf("the call failed: %s", call.Raw)
		}
	}
}

// signIn acts as the browser. It returns false if Chatkeep refuses, as some scenarios want it to.
func (c *toolChat) signIn(server string) bool {
	started := c.admin.Post("/api/chat/tool-accounts/"+server+"/connect", nil)
	if started.Status != http.StatusOK {
		c.t.Log(started.Body)
		return false
	}
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	page, err := browser.Get(started.Str("url"))
	if err != nil {
		c.t.Fatal(err)
	}
	defer page.Body.Close()
	back, err := page.Location()
	if err != nil {
		c.t.Fatal(err)
	}
	query := back.Query()
	callback := harness.Fields{"state": query.Get("state"), "code": query.Get("code"), "iss": query.Get("iss")}
	c.admin.Post("/api/chat/tool-accounts/callback", callback).OK()
	return true
}
