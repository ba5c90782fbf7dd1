// Package runs tests replies that call tools: their steps, approvals and recovery.
package runs

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var (
	read  = h.ToolUse{Name: "lab__read", Arguments: `{"path":"a"}`}
	write = h.ToolUse{Name: "lab__write", Arguments: `{"path":"b"}`}
	done  = h.Reply{Text: "All done."}
)

func step(text string, uses ...h.ToolUse) h.Reply { return h.Reply{Text: text, Tools: uses} }

// lab is a server whose default agent has the tools of a counting MCP server.
type lab struct {
	*h.Server
	t     *testing.T
	model *h.Model
	tools *h.ToolServer
	agent string
	ann   *h.Client
}

func startLab(t *testing.T, approval string, envs ...h.Env) *lab {
	t.Parallel()
	l := &lab{t: t, model: h.NewModel(t), tools: h.NewToolServer(t)}
	l.Server = h.Start(t, append(envs, l.model.Env(), h.Env{"CHATKEEP_METRICS_TOKEN": "0123456789abcdef"})...)
	l.agent, l.ann = l.AddTools(l.tools, approval), l.Member()
	return l
}

// want waits for a task to end or to wait, and checks its status followed by those of its calls.
func (l *lab) want(task, statuses string) h.Response {
	l.t.Helper()
	status := l.ann.Wait(task)
	if got := strings.Join(append([]string{status.Str("status")}, status.Strs("toolCalls.#.status")...), " "); got != statuses {
		l.t.Fatalf("the statuses are %q, want %q: %.3000s", got, statuses, status.Body)
	}
	return status
}

func (l *lab) wantRuns(n int) {
	l.t.Helper()
	if runs := l.tools.Runs(); len(runs) != n {
		l.t.Fatalf("%d calls have run, want %d", len(runs), n)
	}
}

func (l *lab) lastRequest() *h.Call {
	calls := l.model.Calls()
	return calls[len(calls)-1]
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}

func picture() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))) // writing to memory cannot fail
	return encoded.Bytes()
}

func TestARunJoinsItsSteps(t *testing.T) {
	for _, api := range []string{"openai", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			l := startLab(t, "never", h.Env{"CHATKEEP_MODEL_API": api})
			l.model.Run("Go", step("Voilà 😀", read, write), step("", read), step("Next", write), done)
			release := l.tools.Hold()
			sent := l.ann.Send("", "Go")
			stream := l.ann.Stream(sent.Task)
			l.tools.AwaitRuns(2) // side by side
			stream.Until(func() bool { return len(stream.Calls) == 2 })
			release()

			const text = "Voilà 😀\n\nNext\n\nAll done."
			status := l.want(sent.Task, "completed done done done done")
			if offsets := status.Str("toolCalls.#.offset"); status.Str("response") != text || offsets != "[7,7,7,13]" {
				t.Errorf("the reply is %s", status.Body)
			}
			for _, reader := range []*h.Stream{stream, l.ann.Stream(sent.Task)} {
				reader.UntilDone()
				last := reader.Calls[status.Str("toolCalls.3.id")]
				if reader.Text != text || reader.Snapshots != 1 || last.Str("result") != `write: {"path":"b"}` {
					t.Errorf("a reader has %+v", reader.Shown)
				}
			}
			if items := l.ann.Transcript(sent.Session); items.Num("items.1.toolCalls.#") != 4 {
				t.Errorf("the transcript is %s", items.Body)
			}
			if l.Member().List("tool_calls", "").OK().Num("items.#") != 0 || l.ann.List("tool_calls", "").Num("items.#") != 4 {
				t.Error("calls are not read by whoever reads the chat")
			}

			l.ann.Ask(sent.Session, "And then?")
			wantIn(t, fmt.Sprint(l.lastRequest().Turns), "Voilà 😀", `read: {"path":"a"}`, "All done.")
			l.ann.Update("sessions", sent.Session, h.Fields{"toolsOff": true}).OK()
			l.ann.Ask(sent.Session, "Without tools")
			if offered := l.lastRequest().Offered(); len(offered) > 0 {
				t.Errorf("%v are still on offer", offered)
			}
			l.wantRuns(4)
		})
	}
}

func TestMistakesAndLimitsGoBackToTheModel(t *testing.T) {
	l := startLab(t, "never")
	l.tools.Answer(func(_ context.Context, run h.ToolRun) *mcp.CallToolResult {
		result := h.TextResult("no such file")
		result.IsError = run.Tool == "write"
		return result
	})
	l.model.Run("Err", step("", write, h.ToolUse{Name: "made_up", Arguments: "{}"},
		h.ToolUse{Name: "lab__read", Arguments: `{"path":`}, h.ToolUse{Name: "lab__read", Arguments: `{"a":1,"a":2}`}), done)
	sent := l.ann.Send("", "Err")
	l.want(sent.Task, "completed failed failed failed failed")
	l.ann.Stream(sent.Task).UntilDone()
	wantIn(t, fmt.Sprint(l.lastRequest().Results), "no such file", "made_up", "repeat a name")
	l.wantRuns(1)

	l.model.Run("Many", step("", slices.Repeat([]h.ToolUse{read}, 33)...), done)
	sent = l.ann.Send("", "Many")
	l.want(sent.Task, "completed"+strings.Repeat(" done", 32)+" failed")
	wantIn(t, l.ann.View("messages", sent.Task).Str("leftOut"), "calls_limit")
	wantIn(t, l.lastRequest().Results[32].Text, "at most 32")
}

func TestContinueInheritsTheStepsOfAReplyAtItsLimit(t *testing.T) {
	l := startLab(t, "never")
	l.Owner().Update("agents", l.agent, h.Fields{"maxSteps": 2}).OK()
	l.model.Run("Go", step("One", write), step("Two", write), step("Three", write), done)
	sent := l.ann.Send("", "Go")
	l.want(sent.Task, "completed done done")
	if reason := l.ann.View("messages", sent.Task).Str("finishReason"); reason != "max_steps" {
		t.Errorf("the reason is %q", reason)
	}

	continued := l.ann.Create("tasks", h.Fields{"continues": sent.Task}).OK().Str("id")
	if text := l.want(continued, "completed done done done").Str("response"); text != "One\n\nTwo\n\nThree\n\nAll done." {
		t.Errorf("the reply is %q", text)
	}
	l.wantRuns(3)
	l.want(l.ann.Create("tasks", h.Fields{"prompt": sent.Message}).OK().Str("id"), "completed done done")
	l.wantRuns(5)
}

func TestALongRunIsShortenedInTheRequestAlone(t *testing.T) {
	l := startLab(t, "never", h.Env{"CHATKEEP_MODEL_CONTEXT": "4000"})
	page := strings.Repeat("A line of the page. ", 1000)
	l.tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult { return h.TextResult(page) })
	l.model.Run("Go", step("", read), step("", read), step("", read), done)
	sent := l.ann.Send("", "Go")
	status := l.want(sent.Task, "completed done done done")
	request := l.lastRequest()
	if len(request.Raw) > 14_000 || len(request.Results[2].Text) < 3000 || status.Str("toolCalls.0.result") != page {
		t.Errorf("the request has %d bytes: %.3000s", len(request.Raw), request.Raw)
	}
	wantIn(t, l.ann.View("messages", sent.Task).Str("leftOut"), "results_shortened")
}

func TestAnOversizedResultIsCutAndKeptWhole(t *testing.T) {
	l := startLab(t, "never")
	page := strings.Repeat("A line of the page. ", 10_000) + "The end."
	l.tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult { return h.TextResult(page) })
	l.model.Run("Go", step("", read), done)
	call := l.want(l.ann.Send("", "Go").Task, "completed done").At("toolCalls.0")
	wantIn(t, l.lastRequest().Results[0].Text, "result.txt")

	token := l.ann.Post("/api/files/token", nil).OK().Str("token")
	whole := l.ann.Get("/api/files/tool_calls/" + call.Str("id") + "/" + call.Str("files.0") + "?token=" + token).OK()
	if len(call.Str("result")) > 101_000 || whole.Body != page {
		t.Errorf("the result has %d bytes, and its file %d", len(call.Str("result")), len(whole.Body))
	}
}

func TestAResultsFilesReachTheModelAndGoWithTheChat(t *testing.T) {
	l := startLab(t, "never")
	secret := h.NewID()
	l.tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: secret}, &mcp.ImageContent{MIMEType: "image/png", Data: append(picture(), secret...)},
		}}
	})
	l.model.Run("Go", step("Step "+secret, read), done)
	sent := l.ann.Send("", "Go")
	call := l.want(sent.Task, "completed done").At("toolCalls.0")
	wantIn(t, l.lastRequest().Raw, "data:image/png;base64,")
	path := "/api/files/tool_calls/" + call.Str("id") + "/" + call.Str("files.0") + "?token="
	wantIn(t, l.ann.Get(path+l.ann.Post("/api/files/token", nil).Str("token")).OK().Body, secret)
	bob := l.Member()
	bob.Get(path + bob.Post("/api/files/token", nil).Str("token")).Want(http.StatusNotFound)

	l.ann.Delete("sessions", sent.Session).OK()
	l.AwaitErased(secret)
}

func TestAServerThatIsDownCostsOnlyItsOwnTools(t *testing.T) {
	l := startLab(t, "never")
	down := h.NewToolServer(t)
	down.Close()
	l.Owner().Create("tool_servers", h.Fields{"slug": "down", "url": down.URL}).OK()
	l.Owner().Update("agents", l.agent, h.Fields{"tools": []string{"down", "lab"}}).OK()
	l.model.Run("Go", step("", write), done)
	sent := l.ann.Send("", "Go")
	l.want(sent.Task, "completed done")

	const notice = "The tools of down are not available"
	wantIn(t, l.ann.View("messages", sent.Task).Str("leftOut"), "tools_unavailable", notice)
	wantIn(t, l.lastRequest().Raw, notice)
	h.Eventually(t, "the call to be counted", func() bool { return l.Metrics()[`tool_calls_total{status="done"}`] == 1 })
}
