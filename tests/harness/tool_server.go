package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// ToolServer is an MCP server that keeps a list of the calls that reach it. It has the tools "read" and
// "write", which take any object and answer "read: <arguments>" or "write: <arguments>".
type ToolServer struct {
	URL string

	t      testing.TB
	http   *httptest.Server
	server *mcp.Server
	mu     sync.Mutex
	runs   []ToolRun
	answer func(context.Context, ToolRun) *mcp.CallToolResult
}

// ToolRun is a call that has reached a ToolServer.
type ToolRun struct {
	Tool string
	// CallID is the id of Chatkeep's record.
	CallID          string
	Arguments, Meta JSON
}

// NewToolServer starts a ToolServer.
func NewToolServer(t testing.TB) *ToolServer {
	s := &ToolServer{t: t, server: mcp.NewServer(&mcp.Implementation{Name: "lab", Version: "1"}, nil)}
	s.Define("read", "")
	s.Define("write", "")
	options := &mcp.StreamableHTTPOptions{Stateless: true}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.server }, options)
	s.http = httptest.NewServer(handler)
	s.URL = s.http.URL
	t.Cleanup(s.Close)
	return s
}

// Define adds a tool, or changes its description.
func (s *ToolServer) Define(name, description string) {
	definition := &mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)}
	s.server.AddTool(definition, s.call)
}

// DelayLists makes the server slow to list its tools, like a program that has to start.
func (s *ToolServer) DelayLists(delay time.Duration) {
	s.server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				time.Sleep(delay)
			}
			return next(ctx, method, request)
		}
	})
}

// Close takes the server down.
func (s *ToolServer) Close() {
	s.Cut()
	s.http.Close()
}

// Cut breaks all connections, and with them the calls in flight.
func (s *ToolServer) Cut() { s.http.CloseClientConnections() }

// Answer sets what a call does once it is listed. If that returns nil, the call gets the usual result.
func (s *ToolServer) Answer(answer func(context.Context, ToolRun) *mcp.CallToolResult) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Hold keeps all calls from answering until release is called, or the test ends.
func (s *ToolServer) Hold() (release func()) {
	held, release := context.WithCancel(s.t.Context())
	s.Answer(func(context.Context, ToolRun) *mcp.CallToolResult {
		<-held.Done()
		return nil
	})
	return release
}

// Runs returns the calls so far, oldest first.
func (s *ToolServer) Runs() []ToolRun {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.runs)
}

// AwaitRuns waits until at least n calls have come.
func (s *ToolServer) AwaitRuns(n int) {
	s.t.Helper()
	Eventually(s.t, fmt.Sprint(n, " tool calls"), func() bool { return len(s.Runs()) >= n })
}

func (s *ToolServer) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	meta, err := json.Marshal(request.Params.Meta)
	if err != nil {
		return nil, err
	}
	run := ToolRun{
		Tool:      request.Params.Name,
		Arguments: JSON{gjson.ParseBytes(request.Params.Arguments)},
		Meta:      JSON{gjson.ParseBytes(meta)},
	}
	run.CallID = run.Meta.Str("chatkeep/callId")
	s.mu.Lock()
	s.runs = append(s.runs, run)
	answer := s.answer
	s.mu.Unlock()

	if answer != nil {
		if result := answer(ctx, run); result != nil {
			return result, nil
		}
	}
	return TextResult(run.Tool + ": " + run.Arguments.Raw), nil
}

// TextResult is a tool's answer of text alone.
func TextResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// AddTools adds the tool server as "lab", with "read" confirmed as read-only, and gives it to the
// default agent, whose id it returns. approval is "writes", "always" or "never".
func (s *Server) AddTools(tools *ToolServer, approval string) (agent string) {
	s.t.Helper()
	owner := s.Owner()
	fields := Fields{"slug": "lab", "name": "Lab", "url": tools.URL, "approval": approval, "readOnly": []string{"read"}}
	owner.Create("tool_servers", fields).OK()
	agent = owner.List("agents", "default = true").OK().Str("items.0.id")
	owner.Update("agents", agent, Fields{"tools": []string{"lab"}}).OK()
	return agent
}

// Decide approves or denies a tool call.
func (c *Client) Decide(call string, approve bool) Response {
	c.t.Helper()
	return c.Post(DecisionPath(call), Fields{"approve": approve})
}

// DecisionPath is where a tool call is decided.
func DecisionPath(call string) string { return "/api/chat/tool-calls/" + call + "/decision" }

// AwaitPending returns a task's first pending call, once it has one.
func (c *Client) AwaitPending(task string) (call JSON) {
	c.t.Helper()
	Eventually(c.t, "task "+task+" to ask for approval", func() bool {
		status := c.Status(task)
		if status.Str("completedAt") != "" {
			c.t.Fatalf("the reply has ended without asking: %s", status.Body)
		}
		call = status.At(`toolCalls.#(status=="pending")`)
		return call.Exists()
	})
	return call
}
