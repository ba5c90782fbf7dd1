package responses

import (
	"context"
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

// startLab gives the default agent a tool that reads, and one that writes and so needs approval.
func startLab(t *testing.T) (*world, *h.ToolServer) {
	w, tools := start(t), h.NewToolServer(t)
	w.AddTools(tools, "writes")
	return w, tools
}

// answer decides all of a response's requests for approval the same way.
func answer(response h.JSON, approve bool) (answers []any) {
	for _, id := range response.Strs(`output.#(type=="mcp_approval_request")#.id`) {
		decision := h.Fields{"type": "mcp_approval_response", "approval_request_id": id, "approve": approve}
		answers = append(answers, decision)
	}
	return answers
}

func wantRuns(t *testing.T, tools *h.ToolServer, n int) {
	t.Helper()
	if runs := tools.Runs(); len(runs) != n {
		t.Fatalf("%d calls have run, want %d", len(runs), n)
	}
}

func TestCallsComeInTheModelsOrderWhicheverEndsFirst(t *testing.T) {
	w, tools := startLab(t)
	slow, held := context.WithCancel(t.Context())
	tools.Answer(func(_ context.Context, run h.ToolRun) *mcp.CallToolResult {
		if run.Arguments.Str("path") == "a" {
			<-slow.Done()
			return nil
		}
		return &mcp.CallToolResult{IsError: true, Content: h.TextResult("No such file").Content}
	})
	first := step("Looking.", read, h.ToolUse{Name: read.Name, Arguments: "{}"})
	first.Reasoning = "Two files."
	w.model.Run("Look", first, h.Reply{Reasoning: "One is there.", Text: "Found one."})
	s := w.stream("Look").untilEvent("response.mcp_call.in_progress")
	h.Eventually(t, "the second call to end", func() bool {
		return w.ann.List("tool_calls", `status = "failed"`).OK().Num("totalItems") == 1
	})
	held()

	final := s.end()
	wantTypes(t, final, "reasoning message mcp_call mcp_call reasoning message")
	want(t, final, "output.2.server_label", "lab", "output.2.name", "read", "output.2.output", `read: {"path":"a"}`,
		"output.3.status", "failed", "output.3.error.content", "No such file",
		"output.4.summary.0.text", "One is there.", "output.5.content.0.text", "Found one.")
	w.wantReplay(s)
}

func TestAnApprovedCallRunsOnceThroughCrashes(t *testing.T) {
	w, tools := startLab(t)
	w.model.Run("Save", step("Saving.", write, read), step("Again.", write), done)
	asking := w.stream("Save")
	first := asking.end()
	wantTypes(t, first, "message mcp_call mcp_approval_request")
	want(t, first, "status", "completed", "output.2.name", "write", "output.2.arguments", write.Arguments)
	wantRuns(t, tools, 1)
	w.Kill()
	w.Start()

	release := tools.Hold()
	running := w.stream(answer(first, true), after(first)).untilEvent("response.mcp_call.in_progress")
	tools.AwaitRuns(2)
	w.Kill()
	release()
	w.Start()
	running = w.resume(running.broken())
	second := running.end()
	wantTypes(t, second, "mcp_call message mcp_approval_request")
	want(t, second, "previous_response_id", first.Str("id"), "output.0.approval_request_id", first.Str("output.2.id"),
		"output.0.status", "failed", "output.0.chatkeep.status", "unknown", "output.1.content.0.text", "Again.")
	if !strings.Contains(second.Str("output.2.chatkeep.warning"), "may or may not have run") {
		t.Errorf("the second request for approval has no warning: %s", second.Raw)
	}

	// A late repeat of the first approval gets its response again, and approves nothing else.
	wantSame(t, "a repeat's answer", w.post(answer(first, true), after(first)).OK().JSON, second)
	w.post(answer(first, false), after(first)).Want(http.StatusConflict)
	third := w.ask("message", answer(second, false), after(second))
	want(t, third, "output.0.content.0.text", "All done.", "usage.output_tokens", "2")
	wantRuns(t, tools, 2)
	w.wantReplay(asking)
	w.wantReplay(running)
	want(t, w.key.Get(route+"/"+third.Str("id")+"/input_items?order=asc").OK().JSON, "data.#.type",
		`["message","message","mcp_call","mcp_approval_request","mcp_approval_response",`+
			`"mcp_call","message","mcp_approval_request","mcp_approval_response"]`)
}

func TestApprovals(t *testing.T) {
	w, tools := startLab(t)
	w.run("what cannot follow a request for approval", func(t *testing.T, w *world) {
		w.model.Run("Both", step("", write, write), done)
		asking := w.ask("mcp_approval_request mcp_approval_request", "Both", h.Fields{"temperature": 0.5})
		yes, history := answer(asking, true), append([]any{says("user", "Both")}, outputOf(asking)...)
		wantRefusal(t, w.post("Never mind", after(asking)), "previous_response_id")
		wantRefusal(t, w.post(yes[:1], after(asking)), "input")
		wantRefusal(t, w.post([]any{yes[0], yes[0]}, after(asking)), "input[1]")
		wantRefusal(t, w.post(yes, after(asking), h.Fields{"temperature": 1}), "temperature")
		wantRefusal(t, w.post(append([]any{says("user", "Hurry")}, yes...), after(asking)), "input")
		wantRefusal(t, w.post(slices.Concat(history, yes, []any{says("user", "Hurry")})), "input[1]")
		wantRefusal(t, w.Member().In(t).Post(route, w.body(yes)), "input[1].approval_request_id")
		wantRefusal(t, w.Admin().In(t).Post(route, w.body(yes)), "input[1].approval_request_id")

		wantSame(t, "the cancelled response", w.key.Post(route+"/"+asking.Str("id")+"/cancel", nil).OK().JSON, asking)
		w.post(yes, after(asking)).Want(http.StatusConflict)
		w.ask("message", "Never mind", after(asking))
		wantRuns(t, tools, 0)
	})
	w.run("a denial's reason reaches the model", func(t *testing.T, w *world) {
		w.model.Run("Deny", step("", write), done)
		no := answer(w.ask("mcp_approval_request", "Deny"), false)
		no[0].(h.Fields)["reason"] = "Not on a Friday"
		w.ask("message", no)
		if told := w.model.CallsFor("Deny")[1].Results[0].Text; !strings.Contains(told, "Not on a Friday") {
			t.Errorf("the model was told %q", told)
		}
	})
	w.run("decided in the web app meanwhile", func(t *testing.T, w *world) {
		w.model.Run("Elsewhere", step("", write), done)
		s := w.stream("Elsewhere")
		asking := s.end()
		w.ann.Decide(asking.Str("output.0.chatkeep.call"), true).OK()
		w.ann.Wait(strings.TrimPrefix(s.id(), "resp_"))
		w.wantReplay(s)
		w.post(answer(asking, false)).Want(http.StatusConflict)
		w.ask("mcp_call message", answer(asking, true))
		wantRuns(t, tools, 1)
	})
	w.run("functions wait for the approvals of their step", func(_ *testing.T, w *world) {
		w.model.Run("Mixed", step("", h.ToolUse{Name: "weather", Arguments: "{}"}, write), done)
		offer := h.Fields{"tools": []any{weather}}
		asking := w.ask("mcp_approval_request", "Mixed", offer)
		calling := w.ask("mcp_call function_call", answer(asking, true), offer, after(asking))
		w.ask("message", []any{result(calling.At("output.1"), "Sun")}, offer, after(calling))
		w.wantLastCall("Mixed",
			`user: Mixed | assistant: <weather><lab__write> | tool: Sun | tool: write: {"path":"b"}`)
	})
	w.run("a caller can ask for more approvals, never fewer", func(t *testing.T, w *world) {
		server := func(more ...string) h.Fields {
			fields := h.Fields{"type": "mcp", "server_label": "lab"}
			for pair := range slices.Chunk(more, 2) {
				fields[pair[0]] = pair[1]
			}
			return h.Fields{"tools": []any{fields}}
		}
		w.model.Run("Read", step("", read), done)
		w.ask("mcp_call message", "Read", server())
		w.ask("mcp_approval_request", "Read", server("require_approval", "always"))
		wantRefusal(t, w.post("Read", server("require_approval", "never")), "tools[0].require_approval")
		wantRefusal(t, w.post("Read", server("server_url", tools.URL)), "tools[0].server_url")
		wantRefusal(t, w.post("Read", server("server_label", "other")), "tools")

		allowed := h.Fields{"type": "allowed_tools", "tools": []any{h.Fields{"type": "function", "name": "weather"}}}
		response := w.ask("mcp_call message", "Read", h.Fields{"tools": []any{weather}, "tool_choice": allowed})
		want(t, response, "output.0.status", "failed")
	})
}

func TestMaxToolCallsHoldsAcrossSteps(t *testing.T) {
	w, tools := startLab(t)
	w.model.Run("Look", step("", read), step("", read, read), done)
	response := w.ask("mcp_call mcp_call mcp_call message", "Look", h.Fields{"max_tool_calls": 2})
	want(t, response, "output.#.status", `["completed","completed","failed","completed"]`, "max_tool_calls", "2")
	wantRuns(t, tools, 2)
}
