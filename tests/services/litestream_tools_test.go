//go:build services

package services_test

import (
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestALitestreamTakeoverRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	endpoint, model, tools := startSeaweed(t).proxy.URL, harness.NewModel(t), harness.NewToolServer(t)
	lost := harness.Start(t, model.Env())
	lost.AddTools(tools, "never")
	killLitestream := runInBackground(t, litestream(t, lost, endpoint, "replicate"))

	gate, write := harness.NewGate(1), harness.Use("lab__write", "{}")
	write.Text, write.Gate = "Writing now", gate
	model.Run("Write", write, harness.Reply{Text: "Written"})
	ann := lost.Member()
	sent := ann.Send("", "Write")
	var fresh *harness.Server
	harness.Eventually(t, "the replica to catch up", func() bool {
		fresh = harness.New(t, model.Env())
		restore(t, fresh, endpoint)
		const query = "SELECT id FROM tasks WHERE status = 'running'"
		return fresh.DB("data.db").QueryRowContext(t.Context(), query).Scan(new(string)) == nil
	})

	// The write runs in the time by which the replica lags.
	killLitestream()
	gate.Open()
	ann.Wait(sent.Task)
	lost.Kill()

	fresh.Start()
	call := ann.Via(fresh.URL, nil).AwaitPending(sent.Task)
	if !strings.Contains(call.Str("warning"), "restored") || len(tools.Runs()) != 1 {
		t.Errorf("%d writes have run, and the call is %s", len(tools.Runs()), call.Raw)
	}
}
