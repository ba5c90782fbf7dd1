package imports_test

import (
	"encoding/json"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// Nothing writes such messages any more, but an export may hold them.
func TestAToolMessageBesideTheBranchStillImports(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, owner := server.Member(), server.Owner()
	sent := ann.Ask("", "Weather?")
	export := ann.Get("/api/chat/sessions/" + sent.Session + "/export").OK().Value().(map[string]any)
	export["messages"] = append(export["messages"].([]any), fields{
		"id": harness.NewID(), "parent": sent.Task, "role": "tool", "content": "12 °C", "aside": true,
		"sentAt": "2026-01-01T00:00:00Z",
	})
	file, err := json.Marshal(export)
	if err != nil {
		t.Fatal(err)
	}

	harness.Equal(t, "messages", upload(owner, string(file)).OK().Num("messages"), 3)
	tool := owner.List("messages", `role = "tool"`).At("items.0")
	harness.Equal(t, "the tool message's task", tool.Str("task"), tool.Str("parent"))
	harness.Equal(t, "head", owner.View("sessions", tool.Str("session")).Str("head"), tool.Str("parent"))
}
