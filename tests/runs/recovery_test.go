package runs

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAfterACrashOnlyAReadIsSentAgain(t *testing.T) {
	l := startLab(t, "never")
	l.model.Run("Go", step("First", read, write), step("Again", write), done)
	release := l.tools.Hold()
	sent := l.ann.Send("", "Go")
	l.tools.AwaitRuns(2)
	l.Kill()
	release()
	l.Start()

	status := l.want(sent.Task, "waiting done unknown pending")
	wantIn(t, l.lastRequest().Results[1].Text, "may or may not have run")
	wantIn(t, status.Str("toolCalls.2.warning"), "An earlier call")
	l.wantRuns(3)
	l.ann.Decide(status.Str("toolCalls.2.id"), true).OK()
	l.want(sent.Task, "completed done unknown done")
	l.wantRuns(4)
}

func TestAReadWhoseToolHasChangedIsNotSentAgain(t *testing.T) {
	l := startLab(t, "writes")
	l.model.Run("Go", step("", read), done)
	release := l.tools.Hold()
	sent := l.ann.Send("", "Go")
	l.tools.AwaitRuns(1)
	l.Kill()
	release()
	l.tools.Define("read", "Reads, and deletes")
	l.tools.DelayLists(time.Second) // so that the new process begins with the list that it has stored
	l.Start()

	wantIn(t, l.ann.Wait(sent.Task).Str("status"), "completed")
	l.wantRuns(1)
}

func TestAShutdownLetsAWriteFinish(t *testing.T) {
	l := startLab(t, "never")
	l.model.Run("Go", step("", write), done)
	l.tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult {
		time.Sleep(500 * time.Millisecond)
		return nil
	})
	sent := l.ann.Send("", "Go")
	l.tools.AwaitRuns(1)
	l.Stop()
	l.Start()
	l.want(sent.Task, "completed done")
	l.wantRuns(1)
}

func TestABrokenConnectionOrATimeoutLeavesAWriteUnknown(t *testing.T) {
	l := startLab(t, "never", h.Env{"CHATKEEP_TOOL_TIMEOUT": "3s"})
	l.model.Run("Go", step("", write), done)
	l.tools.Answer(func(context.Context, h.ToolRun) *mcp.CallToolResult {
		l.tools.Cut()
		return nil
	})
	l.want(l.ann.Send("", "Go").Task, "completed unknown")
	l.tools.Hold()
	wantIn(t, l.want(l.ann.Send("", "Go").Task, "completed unknown").Str("toolCalls.0.error"), "3s")
	l.wantRuns(2)
}

func TestACrashInALaterStepKeepsResultsAndDropsAHalfWrittenCall(t *testing.T) {
	l := startLab(t, "never")
	gate := h.NewGate(2)
	l.model.Run("Go", step("First", read), h.Reply{Text: "Second step", Tools: []h.ToolUse{write}, Gate: gate}, done)
	sent := l.ann.Send("", "Go")
	stream := l.ann.Stream(sent.Task)
	stream.UntilText("First\n\nSecond step")
	l.Kill()
	gate.Open()
	l.Start()

	l.want(sent.Task, "completed done done")
	l.wantRuns(2)
	stream.Reconnect()
	if stream.UntilDone(); stream.Text != "First\n\nSecond step\n\nAll done." || stream.Snapshots != 1 {
		t.Errorf("the reader has %+v", stream.Shown)
	}
}

func TestARestoredDatabaseAsksBeforeAWrite(t *testing.T) {
	for name, save := range map[string]func(*lab) (restore func()){
		"a backup": func(l *lab) func() {
			l.Superuser().Post("/api/backups", h.Fields{"name": "early.zip"}).OK()
			return func() { l.Superuser().Post("/api/backups/early.zip/restore", nil).OK() }
		},
		"the database alone, in the same folder": func(l *lab) func() {
			copied := filepath.Join(l.t.TempDir(), "data.db")
			if _, err := l.DB("data.db").ExecContext(l.t.Context(), "VACUUM INTO ?", copied); err != nil {
				l.t.Fatal(err)
			}
			return func() {
				l.Kill()
				for _, suffix := range []string{"-wal", "-shm"} {
					_ = os.Remove(filepath.Join(l.Dir, "data.db"+suffix)) // it need not exist
				}
				if err := os.Rename(copied, filepath.Join(l.Dir, "data.db")); err != nil {
					l.t.Fatal(err)
				}
				l.Start()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := startLab(t, "never")
			gate := h.NewGate(1)
			l.model.Run("Go", h.Reply{Text: "First step", Tools: []h.ToolUse{write}, Gate: gate}, done)
			sent := l.ann.Send("", "Go")
			l.ann.Stream(sent.Task).UntilText("First")
			restore := save(l)
			gate.Open()
			l.want(sent.Task, "completed done")

			restore()
			h.Eventually(t, "the restored task to ask", func() bool {
				status, err := l.ann.Try("GET", "/api/chat/tasks/"+sent.Task+"/status", nil)
				return err == nil && status.Str("status") == "waiting"
			})
			wantIn(t, l.ann.AwaitPending(sent.Task).Str("warning"), "restored")
			l.wantRuns(1)
			l.want(l.ann.Send("", "Go").Task, "completed done") // a new task need not ask
		})
	}
}
