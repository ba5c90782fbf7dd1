package harness

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// ModelName is the one model that the stand-in lists.
const ModelName = "stand-in"

// asksToGoOn recognises the message with which Chatkeep has a reply carried on.
var asksToGoOn = regexp.MustCompile(`(?i)cut off|cut short|interrupted|broke off|left off`)

// Model is a stand-in for a model server, in OpenAI's format and Anthropic's.
// It echoes a prompt that it has no script for: "You said: …".
type Model struct {
	// URL is the API base, ending in /v1.
	URL string

	t        testing.TB
	mu       sync.Mutex
	calls    []*Call
	scripts  map[string][]Reply
	runs     map[string][]Reply
	fallback func(*Call) Reply
}

// Call is a request that the model got.
type Call struct {
	JSON   // the body
	Header http.Header
	System string
	// Turns are the messages, without the system's.
	Turns []Turn
	// Prompt is the user message to answer, and Partial the part of the answer
	// that came with the request, by prefill or instruction.
	Prompt, Partial string
	// Step counts the steps of that answer which the request brings, and Results are those of their calls.
	Step    int
	Results []ToolResult

	anthropic bool
	ended     chan struct{}
}

// Turn is a message in a Call.
type Turn struct {
	Role, Text string
	// Images are in base64.
	Images  []string
	Uses    []ToolUse
	Results []ToolResult
}

// Ended reports whether the call is over, or its caller has hung up.
func (c *Call) Ended() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// NewModel starts a stand-in model.
func NewModel(t testing.TB) *Model {
	m := &Model{t: t, scripts: map[string][]Reply{}, runs: map[string][]Reply{}}
	m.Otherwise(func(c *Call) Reply { return Reply{Text: "You said: " + c.Prompt} })
	server := httptest.NewServer(m)
	m.URL = server.URL + "/v1"
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return m
}

// Env makes the model a server's default agent.
func (m *Model) Env() Env { return Env{"CHATKEEP_MODEL_URL": m.URL, "CHATKEEP_MODEL": ModelName} }

// On scripts the answers to a prompt: a Reply for each call, with the last one repeated.
func (m *Model) On(prompt string, replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[prompt] = replies
}

// Otherwise sets how prompts without a script are answered.
func (m *Model) Otherwise(answer func(*Call) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fallback = answer
}

// Calls returns all calls so far, oldest first.
func (m *Model) Calls() []*Call {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

// CallsFor returns the calls so far that were to answer prompt.
func (m *Model) CallsFor(prompt string) []*Call {
	return slices.DeleteFunc(m.Calls(), func(c *Call) bool { return c.Prompt != prompt })
}

// AwaitCall returns the nth call for prompt, counting from 1, once it has come.
func (m *Model) AwaitCall(prompt string, n int) *Call {
	m.t.Helper()
	Eventually(m.t, "the model to be asked "+prompt, func() bool { return len(m.CallsFor(prompt)) >= n })
	return m.CallsFor(prompt)[n-1]
}

// ServeHTTP lets a test serve the model at an address of its choice as well.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/v1/models":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"data":[{"id":"`+ModelName+`"}]}`)
	case "/v1/chat/completions", "/v1/messages":
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		call := parseCall(r, gjson.ParseBytes(body))
		defer close(call.ended)
		m.record(call)(call).play(r.Context(), w, call)
	default:
		http.NotFound(w, r)
	}
}

func (m *Model) record(call *Call) func(*Call) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = append(m.calls, call)
	if steps := m.runs[call.Prompt]; len(steps) > 0 {
		return func(*Call) Reply { return steps[min(call.Step, len(steps)-1)] }
	}
	script := m.scripts[call.Prompt]
	if len(script) == 0 {
		return m.fallback
	}
	if len(script) > 1 {
		m.scripts[call.Prompt] = script[1:]
	}
	return func(*Call) Reply { return script[0] }
}

func parseCall(r *http.Request, body gjson.Result) *Call {
	c := &Call{
		JSON: JSON{body}, Header: r.Header, System: parseTurn(gjson.Parse(`{"content":` + body.Get("system").Raw + `}`)).Text,
		anthropic: r.URL.Path == "/v1/messages", ended: make(chan struct{}),
	}
	for _, message := range body.Get("messages").Array() {
		if turn := parseTurn(message); turn.Role == "system" {
			c.System = turn.Text
		} else {
			c.Turns = append(c.Turns, turn)
		}
	}

	turns := c.Turns
	if n := len(turns); n > 2 && turns[n-2].Role == "assistant" && asksToGoOn.MatchString(turns[n-1].Text) {
		turns = turns[:n-1]
	}
	if n := len(turns); n > 1 && turns[n-1].Role == "assistant" {
		c.Partial, turns = turns[n-1].Text, turns[:n-1]
	}
	turns = c.takeSteps(turns)
	if n := len(turns); n > 0 {
		c.Prompt = turns[n-1].Text
	}
	return c
}

func parseTurn(message gjson.Result) Turn {
	turn := Turn{Role: message.Get("role").Str, Text: message.Get("content").Str}
	for _, part := range message.Get("content").Array() {
		switch part.Get("type").Str {
		case "text":
			turn.Text += part.Get("text").Str
		case "image":
			turn.Images = append(turn.Images, part.Get("source.data").Str)
		case "image_url":
			_, data, _ := strings.Cut(part.Get("image_url.url").Str, ",")
			turn.Images = append(turn.Images, data)
		}
	}
	turn.parseTools(message)
	return turn
}
