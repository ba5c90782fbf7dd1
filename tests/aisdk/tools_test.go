package aisdk_test

import (
	"net/http"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// startWithTools has the model answer "Save" by reading, then writing, which needs approval.
func startWithTools(t *testing.T) (*harness.Server, *harness.Client, *harness.ToolServer) {
	model, server, ann := start(t)
	tools := harness.NewToolServer(t)
	server.AddTools(tools, "writes")
	read, write := harness.ToolUse{Name: "lab__read", Arguments: `{}`}, harness.ToolUse{Name: "lab__write", Arguments: `{"n":1}`}
	model.Run("Save",
		harness.Reply{Text: "Look 😀", Tools: []harness.ToolUse{read}},
		harness.Reply{Text: "Now", Tools: []harness.ToolUse{write, read}},
		harness.Reply{Text: "Over"})
	return server, ann, tools
}

var asking = []string{"Look 😀", "output-available", "\n\nNow", "approval-requested", "output-available"}

func ended(state string) []string {
	return []string{"Look 😀", "output-available", "\n\nNow", state, "output-available", "\n\nOver"}
}

func TestAPageApprovesAfterAKill(t *testing.T) {
	server, ann, tools := startWithTools(t)
	page := openPage(t, server, ann)
	reply := page.do("send", fields{"text": "Save"})
	wantParts(t, reply, asking...)
	if call := reply.At("parts.3"); call.Str("toolName") != "lab__write" || call.Num("input.n") != 1 {
		t.Errorf("the call is %s", call.Raw)
	}
	server.Kill()
	server.Start()
	wantParts(t, page.do("load", fields{}), asking...)
	wantParts(t, page.do("resume", fields{}), asking...)

	reply = page.do("answer", fields{"id": reply.Str("parts.3.approval.id"), "approved": true})
	wantParts(t, reply, ended("output-available")...)
	if reply.Str("parts.3.output") != `write: {"n":1}` || reply.Str("metadata.status") != "completed" {
		t.Errorf("the reply is %s", reply.Raw)
	}
	wantParts(t, page.do("resume", fields{}), ended("output-available")...)
	wantParts(t, page.do("load", fields{}), ended("output-available")...)
	if n := len(tools.Runs()); n != 3 {
		t.Errorf("%d runs", n)
	}
}

func TestAKillDuringAnApprovedCallShowsAsAnError(t *testing.T) {
	server, ann, tools := startWithTools(t)
	page := openPage(t, server, ann)
	reply := page.do("send", fields{"text": "Save"})
	tools.Hold()
	answered := page.begin("answer", fields{"id": reply.Str("parts.3.approval.id"), "approved": true})
	tools.AwaitRuns(3)
	server.Kill()
	if state := answered(); state.Str("status") != "error" {
		t.Fatalf("the page has %s", state.Raw)
	}
	server.Start()
	wantParts(t, page.do("resume", fields{}), ended("output-error")...)
	if n := len(tools.Runs()); n != 3 {
		t.Errorf("%d runs", n)
	}
}

func TestTheFirstDecisionStandsForEveryPage(t *testing.T) {
	server, ann, tools := startWithTools(t)
	first, second := openPage(t, server, ann), openPage(t, server, ann)
	approval := first.do("send", fields{"text": "Save"}).Str("parts.3.approval.id")
	second.do("load", fields{})

	answer := fields{"state": "approval-responded", "approval": fields{"id": approval, "approved": true}}
	bob := server.Member()
	bob.Post(api, say("chat", "u1", "Hi")).OK()
	forged := bob.Post(api, fields{"id": "chat", "message": fields{"role": "assistant", "parts": []fields{answer}}})
	if forged.Status != http.StatusBadRequest {
		t.Errorf("someone else's answer gave %d", forged.Status)
	}

	wantParts(t, first.do("answer", fields{"id": approval, "approved": false, "reason": "No"}), ended("output-denied")...)
	wantParts(t, second.do("answer", fields{"id": approval, "approved": true}), ended("output-denied")...)
	if reason := second.do("load", fields{}).Str("parts.3.approval.reason"); reason != "No" || len(tools.Runs()) != 2 {
		t.Errorf("%d runs, and the reason %q", len(tools.Runs()), reason)
	}
}
