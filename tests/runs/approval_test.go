package runs

import (
	"net/http"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAWriteWaitsForItsOwnersDecision(t *testing.T) {
	l := startLab(t, "writes", h.Env{"CHATKEEP_USER_TASK_LIMIT": "2"})
	l.model.Run("Go", step("First", read, write), step("", write), step("", write), done)
	sent := l.ann.Send("", "Go")
	first := l.ann.AwaitPending(sent.Task).Str("id")
	behind := l.ann.Send(sent.Session, "Behind")
	h.Eventually(t, "both tasks to be parked", func() bool {
		now := l.Metrics()
		return now["replies_in_flight"] == 0 && now["replies_waiting"] == 1
	})
	l.ann.Ask("", "Neither counts against another chat")
	if !l.ann.View("sessions", sent.Session).Get("waiting").Bool() {
		t.Error("the chat is not marked")
	}

	l.Kill()
	l.Start()
	stream := l.ann.Stream(sent.Task)
	stream.Until(func() bool { return stream.Notice != "" && len(stream.Calls) == 2 })
	l.want(sent.Task, "waiting done pending")
	l.Member().Decide(first, true).Want(http.StatusNotFound)
	l.Admin().Decide(first, true).Want(http.StatusForbidden)
	l.ann.Post(h.DecisionPath(first), h.Fields{}).Want(http.StatusBadRequest)
	l.Superuser().Update("tool_calls", first, h.Fields{"status": "approved"}).Want(http.StatusBadRequest)
	l.ann.Post(h.DecisionPath(first), h.Fields{"approve": false, "reason": "Not that file"}).OK()
	l.ann.Decide(first, false).OK()
	l.ann.Decide(first, true).Want(http.StatusConflict)

	second := l.ann.AwaitPending(sent.Task).Str("id")
	wantIn(t, l.lastRequest().Results[1].Text, "denied", "Not that file")
	l.wantRuns(1)
	l.ann.Post(h.DecisionPath(second), h.Fields{"approve": true, "remember": true}).OK()
	l.want(sent.Task, "completed done denied done done")
	l.ann.Decide(second, true).OK()
	l.ann.Decide(second, false).Want(http.StatusConflict)
	l.want(behind.Task, "completed")
	if stream.UntilDone(); stream.Text != "First\n\nAll done." || l.ann.View("sessions", sent.Session).Get("waiting").Bool() {
		t.Errorf("the reader has %q, or the chat is still marked", stream.Text)
	}

	l.want(l.ann.Send(sent.Session, "Go").Task, "completed done done done done")
	l.ann.AwaitPending(l.ann.Send("", "Go").Task) // another chat remembers nothing
}

func TestStopDeniesWhatIsPendingAndGivesUpWhatIsSent(t *testing.T) {
	l := startLab(t, "writes")
	l.model.Run("Go", step("First", write, write), done)
	l.tools.Hold()
	parked := l.ann.Send("", "Go")
	call := l.ann.AwaitPending(parked.Task).Str("id")
	l.ann.Cancel(parked.Task).OK()
	wantIn(t, l.want(parked.Task, "cancelled denied denied").Str("response"), "First")
	l.ann.Decide(call, true).Want(http.StatusConflict)

	busy := l.ann.Send("", "Go")
	l.ann.Decide(l.ann.AwaitPending(busy.Task).Str("id"), true).OK()
	l.tools.AwaitRuns(1)
	l.ann.Cancel(busy.Task).OK()
	l.want(busy.Task, "cancelled unknown denied")

	deleted := l.ann.Send("", "Go")
	l.ann.AwaitPending(deleted.Task)
	stream := l.ann.Stream(deleted.Task)
	l.ann.Delete("sessions", deleted.Session).OK()
	stream.UntilDone()
	l.wantRuns(1)
}

func TestACallThatNobodyApprovesIsDenied(t *testing.T) {
	l := startLab(t, "writes", h.Env{"CHATKEEP_APPROVAL_TIMEOUT": "1s"})
	l.model.Run("Go", step("", write), done)
	sent := l.ann.Send("", "Go")
	l.ann.Stream(sent.Task).UntilDone()
	wantIn(t, l.want(sent.Task, "completed denied").Str("toolCalls.0.error"), "in time")

	root := l.Superuser()
	wantIn(t, root.Status(root.Ask("", "Go").Task).Str("toolCalls.0.error"), "nobody to ask")
	l.wantRuns(0)
}

func TestALongNumberIsShownAsItIsSent(t *testing.T) {
	l := startLab(t, "writes")
	const exact = `{"to":[{"account":9007199254740993}]}`
	short := h.ToolUse{Name: "lab__read", Arguments: `{"n":1.5,"id":"9007199254740993"}`}
	l.model.Run("Go", step("", h.ToolUse{Name: "lab__write", Arguments: exact}), step("", short), done)
	sent := l.ann.Send("", "Go")
	l.ann.Decide(l.ann.AwaitPending(sent.Task).Str("id"), true).OK()

	shown := l.want(sent.Task, "completed done done").Strs("toolCalls.#.argumentsText")
	if received := l.tools.Runs()[0].Arguments.Raw; shown[0] != exact || shown[1] != "" || received != exact {
		t.Errorf("%q is shown, and %s was sent", shown, received)
	}
}

func TestAReaderHearsOfTheWarningThatAPendingCallGets(t *testing.T) {
	l := startLab(t, "writes")
	l.model.Run("Go", step("", write, write), done)
	l.tools.Hold()
	sent := l.ann.Send("", "Go")
	calls := l.want(sent.Task, "waiting pending pending").Strs("toolCalls.#.id")
	stream := l.ann.Stream(sent.Task)
	stream.Until(func() bool { return len(stream.Calls) == 2 })

	l.ann.Decide(calls[0], true).OK()
	l.tools.AwaitRuns(1)
	l.tools.Cut()
	stream.Until(func() bool { return stream.Calls[calls[1]].Str("warning") != "" })
	l.want(sent.Task, "waiting unknown pending")
}
