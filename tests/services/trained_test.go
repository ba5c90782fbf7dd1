//go:build services

package services_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
	"github.com/chatkeep/chatkeep/tests/trained"
)

const contextSize = 512

func TestTrainedModelInLlamaServer(t *testing.T) {
	url := trained.LlamaServer(t, contextSize, 1, "--api-key", "the-key")
	connection := harness.Env{"CHATKEEP_MODEL_URL": url + "/v1", "CHATKEEP_MODEL_KEY": "the-key"}
	t.Run("kill", func(t *testing.T) { checkReplyThroughKill(t, connection, true) })
	t.Run("context", func(t *testing.T) { checkChatPastTheContext(t, connection) })
	t.Run("title", func(t *testing.T) { checkTitle(t, connection) })
	t.Run("wrong key", func(t *testing.T) { checkWrongKey(t, url) })
}

// The address is that of Ollama's OpenAI API, as people paste it, and nothing says that it is Ollama.
func TestTrainedModelInOllama(t *testing.T) {
	url := trained.Ollama(t, contextSize, trained.OpenTemplate)
	connection := harness.Env{"CHATKEEP_MODEL_URL": url + "/v1"}
	t.Run("kill", func(t *testing.T) { checkReplyThroughKill(t, connection, true) })
	t.Run("context", func(t *testing.T) { checkChatPastTheContext(t, connection) })
	t.Run("title", func(t *testing.T) { checkTitle(t, connection) })
	t.Run("wrong key", func(t *testing.T) { checkWrongKey(t, behindKey(t, url)) })
	t.Run("kill, with a template that cannot prefill", func(t *testing.T) {
		checkReplyThroughKill(t, harness.Env{"CHATKEEP_MODEL_URL": trained.Ollama(t, contextSize, "") + "/v1"}, false)
	})
}

// behindKey stands in for the proxy that gives Ollama a key, as it has none of its own.
func behindKey(t *testing.T, address string) string {
	target, _ := url.Parse(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-key" {
			http.Error(w, `{"error": "unauthorized"}`, http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// startGreedy starts a server whose agent always takes the likeliest token, up to a limit.
func startGreedy(t *testing.T, maxTokens int, envs ...harness.Env) *harness.Server {
	server := harness.Start(t, append(envs, harness.Env{"CHATKEEP_MODEL": trained.Name})...)
	agent := server.Owner().List("agents", "default = true").OK().Str("items.0.id")
	server.Owner().Update("agents", agent, harness.Fields{"maxTokens": maxTokens, "options": harness.Fields{"temperature": 0}}).OK()
	return server
}

func checkReplyThroughKill(t *testing.T, connection harness.Env, prefills bool) {
	const prompt = "Count from 1 to 20, with commas."
	server := startGreedy(t, 60, connection)
	ann := server.Member()
	uncut := ann.View("messages", ann.Ask("", prompt).Task).OK().Str("content")

	task := ann.Send("", prompt).Task
	stream := ann.Stream(task)
	stream.Until(func() bool { return len(stream.Text) > 20 })
	server.Kill()
	shown := stream.Text
	server.Start()
	stream.Reconnect()

	if status := stream.UntilDone(); status != "completed" || !strings.HasPrefix(stream.Text, shown) {
		t.Fatalf("%q was shown, and the reply is %s as %q", shown, status, stream.Text)
	}
	if attempts := ann.View("tasks", task).OK().Num("attempts"); attempts != 2 {
		t.Errorf("the reply took %d calls, so the kill did not cut it", attempts)
	}
	if prefills && !strings.HasPrefix(stream.Text, uncut) {
		t.Errorf("the reply is %q, and uncut it is %q", stream.Text, uncut)
	}
	t.Logf("shown %q, then %q", shown, stream.Text[len(shown):])
}

func checkChatPastTheContext(t *testing.T, connection harness.Env) {
	ann := startGreedy(t, 8, connection).Member()
	var last harness.Sent
	for turn := range 6 {
		last = ann.Ask(last.Session, fmt.Sprint("Note ", turn, ": ", strings.Repeat("the tide comes in and goes out. ", 15)))
	}
	if reply := ann.View("messages", last.Task).OK(); reply.Str("content") == "" || reply.Str("contextStart") == "" {
		t.Errorf("the reply is empty, or does not say that turns were left out: %s", reply.Body)
	}

	// Digits are a token each, so this passes any estimate and only the server can tell.
	huge := ann.Wait(ann.Send(last.Session, strings.Repeat("7", 2*contextSize)).Task)
	if huge.Str("status") != "failed" || !strings.Contains(huge.Str("error"), "too long") {
		t.Errorf("a prompt that cannot fit gives %s", huge.Body)
	}
	ann.Ask(last.Session, "Hello again")
}

func checkTitle(t *testing.T, connection harness.Env) {
	const prompt = "I want to visit Lisbon in May. What should I pack?"
	ann := startGreedy(t, 16, connection, harness.Env{"CHATKEEP_TITLES": "model"}).Member()
	session := ann.Ask("", prompt).Session
	var title string
	harness.Eventually(t, "the model's title", func() bool {
		title = ann.View("sessions", session).OK().Str("title")
		return title != prompt
	})
	if title == "" || strings.ContainsAny(title, "*#`<\n") || strings.HasPrefix(title, `"`) {
		t.Errorf("the title %q is not plain text", title)
	}
	t.Logf("the title is %q", title)
}

func checkWrongKey(t *testing.T, url string) {
	server := startGreedy(t, 8, harness.Env{"CHATKEEP_MODEL_URL": url + "/v1", "CHATKEEP_MODEL_KEY": "not-the-key"})
	ann := server.Member()
	status := ann.Wait(ann.Send("", "Hello").Task)
	if status.Str("status") != "failed" || !strings.Contains(status.Str("error"), "401") || strings.Contains(status.Body, "not-the-key") {
		t.Errorf("a wrong key gives %s", status.Body)
	}
	for key, passes := range map[string]bool{"the-key": true, "not-the-key": false} {
		check := server.Owner().Post("/api/chat/providers/check", harness.Fields{"api": "openai", "url": url + "/v1", "key": key})
		if (check.Status == http.StatusOK) != passes {
			t.Errorf("checking %s gives %s", key, check.Body)
		}
	}
}
