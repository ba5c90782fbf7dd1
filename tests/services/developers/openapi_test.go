//go:build services

package developers_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// insights is every answer of the model, since it also passes for a structured reply.
const insights = `{"summary":"A greeting.","topics":["hello"],"sentiment":"neutral","resolved":true,"language":"en"}`

func TestSchemathesisFindsNoFault(t *testing.T) {
	model, proxy := h.NewModel(t), h.NewReceiver(t)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: insights} })
	server := h.Start(t, model.Env(), h.AllowLoopback, h.Env{
		"CHATKEEP_METRICS_TOKEN": h.NewID(),
		// The stand-ins are on loopback, for which Go uses no proxy. A request for anywhere else ends here.
		"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "NO_PROXY": "none.invalid",
	})
	config, err := os.ReadFile("schemathesis.toml")
	if err != nil {
		t.Fatal(err)
	}
	config = append(config, withoutAddresses(t, server.Guest().Get("/openapi.json").OK().JSON)...)
	config = append(config, withRealRecords(t, server, model)...)

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "schemathesis.toml"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	program, _ := filepath.Abs("../../../.tools/clients/bin/schemathesis")
	run := exec.CommandContext(t.Context(), program, "run", server.URL+"/openapi.json", "--url", server.URL,
		"--seed", cmp.Or(os.Getenv("CHATKEEP_TEST_SEED"), "1"))
	hooks, _ := filepath.Abs("hooks.py")
	run.Env = append(os.Environ(), "SCHEMATHESIS_HOOKS="+hooks, "PYTHONDONTWRITEBYTECODE=1")
	run.Dir, run.Stdout, run.Stderr = dir, t.Output(), t.Output()
	if err := run.Run(); err != nil {
		t.Errorf("schemathesis: %v", err)
	}
	if n := len(proxy.All()); n > 0 {
		t.Errorf("the server made %d requests for other addresses than the stand-ins'", n)
	}
}

// withoutAddresses leaves out each operation that takes a URL, so that no made-up one is ever called.
func withoutAddresses(t *testing.T, document h.JSON) (config string) {
	const isAddress = `"format":"uri"`
	if strings.Contains(document.Get("components").Raw, isAddress) {
		t.Fatal("a named schema takes a URL, and this test cannot tell which operations use it")
	}
	var found []string
	for _, methods := range document.Get("paths").Map() {
		for _, operation := range methods.Map() {
			if strings.Contains(operation.Raw, isAddress) {
				found = append(found, operation.Get("operationId").Str)
			}
		}
	}
	ids := strings.Join(found, "|")
	if !regexp.MustCompile("^(" + ids + ")$").MatchString("checkProvider") {
		t.Fatalf("URLs are no longer marked as this test expects: it found them in %s", ids)
	}
	return fmt.Sprintf("\n[[operations]]\ninclude-operation-id-regex = '^(%s)$'\nenabled = false\n", ids)
}

// withRealRecords fills the server, and names its records to schemathesis, which would otherwise get little but 404.
func withRealRecords(t *testing.T, server *h.Server, model *h.Model) (config string) {
	owner, admin := server.Owner(), server.Admin()
	server.AddWebhook(h.NewReceiver(t).URL, "reply.finished", "tool_call.pending", "feedback.created")
	agent := server.AddTools(h.NewToolServer(t), "writes")
	const slug = "fuzzed" // as hooks.py has it
	provider := admin.View("agents", agent).Str("provider")
	admin.Create("agents", h.Fields{"slug": slug, "provider": provider, "model": h.ModelName}).OK()
	model.Run("Write", h.Use("lab__write", `{}`), h.Reply{Text: "Written."})
	sent := admin.Send("", "Write")
	call := admin.AwaitPending(sent.Task).Str("id")
	admin.Decide(call, true).OK()
	admin.Wait(sent.Task)
	admin.Create("feedback", h.Fields{"message": sent.Task, "rating": 1}).OK()
	admin.AwaitDocument(admin.AddDocument(admin.Workspace(), "notes.txt", "Hello.").Str("id"))
	reporter := admin.Create("agents", h.Fields{"slug": "reporter"}).OK().Str("id")

	post := func(path string, body h.Fields) h.Response { return admin.Post(path, body).OK() }
	first := func(collection string) string { return admin.List(collection, "").OK().Str("items.0.id") }
	hello := []h.Fields{{"role": "user", "content": "Hello"}}
	post("/api/ai-sdk", h.Fields{"id": "mine", "message": h.Fields{
		"id": "first", "role": "user", "parts": []h.Fields{{"type": "text", "text": "Hello"}},
	}})
	completion := post("/v1/chat/completions", h.Fields{"model": slug, "messages": hello}).Str("id")
	respond := func() string { return post("/v1/responses", h.Fields{"model": slug, "input": "Hello"}).Str("id") }
	share := post("/api/chat/sessions/"+sent.Session+"/shares", h.Fields{}).Str("url")
	feed := post("/api/chat/feeds", h.Fields{"name": "All"}).Str("urls.atom")

	// Deletes get records of their own, so that the order of operations does not matter.
	for operations, values := range map[string]map[string]string{
		"getSession|updateSession|getTranscript|summarize|exportChat|linkToChatExport|createShare|listShares|previewShare": {
			"path.id": sent.Session,
		},
		"getMessage|getTask|getReplyStatus|streamReply|cancelReply": {"path.id": sent.Task},
		"getResponse|cancelResponse|listResponseInput":              {"path.id": respond()},

		"getToolCall|decideToolCall":        {"path.id": call},
		"getAgent":                          {"path.id": agent},
		"issueAgentKey|revokeAgentKey":      {"path.id": agent},
		"getWebhook":                        {"path.id": first("webhooks")},
		"getWebhookDelivery|resendDelivery": {"path.id": first("webhook_deliveries")},
		"checkToolServer":                   {"path.id": first("tool_servers")},
		"getCompletion|cancelCompletion":    {"path.id": completion},
		"getModel":                          {"path.id": slug},
		"getSharedChat":                     {"path.secret": filepath.Base(share)},
		"getFeed":                           {"path.secret": filepath.Base(feed)},
		"(list|resume|stop)UIMessages?":     {"path.chat": "mine"},
		"getWorkspace|updateWorkspace":      {"path.id": admin.Workspace()},
		"getDocument|updateDocument":        {"path.id": first("documents")},
		"createFeedback":                    {"body.message": sent.Task},
		"deleteResponse":                    {"path.id": respond()},
		"deleteSession":                     {"path.id": admin.Ask("", "Hello").Session},
		"deleteWorkspace":                   {"path.id": post(h.Records("workspaces"), h.Fields{"name": "Old"}).Str("id")},
		"deleteWebhook":                     {"path.id": server.AddWebhook(h.NewReceiver(t).URL, "reply.finished")},
	} {
		config += operationTable(operations, "parameters", values)
	}
	for operations, token := range map[string]string{
		"admitVisitor":   owner.Key(h.Fields{"visitors": true}).Token,
		"reportActivity": "Bearer " + post("/api/chat/agents/"+reporter+"/key", nil).Str("key"),
		"getMetrics":     "Bearer " + server.Env["CHATKEEP_METRICS_TOKEN"],
	} {
		config += operationTable(operations, "headers", map[string]string{"Authorization": token})
	}
	return config + fmt.Sprintf("\n[headers]\nAuthorization = %q\n", admin.Token)
}

// operationTable sets values for the operations whose ids match a regular expression.
func operationTable(ids, setting string, values map[string]string) string {
	table := fmt.Sprintf("\n[[operations]]\ninclude-operation-id-regex = '^(%s)$'\n", ids)
	for name, value := range values {
		table += fmt.Sprintf("%s.%q = %q\n", setting, name, value)
	}
	return table
}
