package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/outbound"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// TestMain lets the test binary be a local program too.
func TestMain(m *testing.M) {
	if os.Getenv("ROLE") == "program" {
		serveAsProgram()
		return
	}
	os.Exit(m.Run())
}

// world is a Registry and an Executor on a real database.
type world struct {
	*chattest.DB
	t        *testing.T
	registry *Registry
	executor *tool.Executor
}

func newWorld(t *testing.T, configPath string) *world {
	w := &world{DB: chattest.New(t), t: t}
	w.registry = NewRegistry(w.App, outbound.NewClient(nil).Transport)
	w.executor = tool.NewExecutor(w.registry, time.Minute)
	prepare := func(e *core.RecordEvent) error {
		w.Must(Prepare(e.App, e.Record))
		return e.Next()
	}
	follow := func(e *core.RecordEvent) error { return w.registry.Follow(AsRecord(e.Record)) }
	w.App.OnRecordCreate(Servers).BindFunc(prepare)
	w.App.OnRecordAfterCreateSuccess(Servers).BindFunc(follow)
	w.App.OnRecordAfterUpdateSuccess(Servers).BindFunc(follow)
	w.Must(w.registry.Start(configPath))
	t.Cleanup(w.registry.Stop)
	return w
}

func (w *world) add(slug, url, auth string, readOnly ...string) *Record {
	record, err := records.New[Record](w.App)
	w.Must(err)
	record.SetSlug(slug)
	record.SetURL(url)
	record.SetAuth(auth)
	record.SetReadOnly(readOnly)
	w.Must(w.App.Save(record))
	return record
}

func callerOf(user, slug string) tool.Caller { return tool.Caller{UserID: user, Tools: []string{slug}} }

func callOf(slug, name string) tool.Call {
	return tool.Call{ID: "call1", Server: slug, Name: name, Arguments: []byte("{}")}
}

func (w *world) run(user, slug, name string) (tool.Result, error) {
	return w.executor.Run(w.t.Context(), callerOf(user, slug), callOf(slug, name))
}

// text runs a call that must succeed.
func (w *world) text(user, slug, name string) string {
	w.t.Helper()
	result, err := w.run(user, slug, name)
	if err != nil || result.IsError {
		w.t.Fatalf("%s failed: %v %s", name, err, result.Text)
	}
	return result.Text
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func addTool(server *sdk.Server, name, description string, answer func(*sdk.CallToolRequest) string) {
	definition := &sdk.Tool{
		Name: name, Description: description, InputSchema: map[string]any{"type": "object"},
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
	}
	server.AddTool(definition, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(request)}}}, nil
	})
}

// remote is a real MCP server, behind a front that counts calls and can answer in its place.
type remote struct {
	*httptest.Server
	mcp   *sdk.Server
	calls atomic.Int32

	mu    sync.Mutex
	front front
}

// front reports whether it has answered the request, whose body is message.
type front func(w http.ResponseWriter, r *http.Request, message gjson.Result) bool

// newRemote has the tool "work", which answers with the session's id. A stateless one speaks the newest MCP.
func newRemote(t *testing.T, stateless bool) *remote {
	s := &remote{mcp: sdk.NewServer(&sdk.Implementation{Name: "remote"}, nil)}
	addTool(s.mcp, "work", "Works", func(request *sdk.CallToolRequest) string { return request.Session.ID() })
	options := &sdk.StreamableHTTPOptions{Stateless: stateless}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.mcp }, options)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		message := gjson.ParseBytes(body)
		if isCall(message) {
			s.calls.Add(1)
		}
		s.mu.Lock()
		front := s.front
		s.mu.Unlock()
		if front == nil || !front(w, r, message) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.shutDown)
	return s
}

func (s *remote) shutDown() {
	_ = s.Config.Close() // unlike Close, this does not wait for open streams
}

func (s *remote) setFront(f front) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.front = f
}

func isCall(message gjson.Result) bool { return message.Get("method").Str == "tools/call" }

// serveAsProgram adds a byte to the file STARTS, prints a line that is no message, and serves.
func serveAsProgram() {
	log, _ := os.OpenFile(os.Getenv("STARTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprint(log, ".")
	fmt.Println("Starting up")
	server := sdk.NewServer(&sdk.Implementation{Name: "program"}, nil)
	for name, answer := range map[string]func() string{
		"pid":   func() string { return strconv.Itoa(os.Getpid()) },
		"env":   func() string { return strings.Join(slices.Sorted(slices.Values(os.Environ())), " ") },
		"flood": func() string { return strings.Repeat("x", tool.MaxResultBytes) },
		"die":   func() string { os.Exit(1); return "" },
	} {
		addTool(server, name, "", func(*sdk.CallToolRequest) string { return answer() })
	}
	_ = server.Run(context.Background(), &sdk.StdioTransport{}) // it ends with its input
}
