// Package builtin tests the built-in tools web and history.
package builtin

import (
	"encoding/json"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

var done = h.Reply{Text: "It is at noon [1]."}

func start(t *testing.T, envs ...h.Env) (*h.Server, *h.Model) {
	model := h.NewModel(t)
	server := h.Start(t, append(envs, model.Env())...)
	agent := server.Owner().List("agents", "default = true").OK().Str("items.0.id")
	server.Owner().Update("agents", agent, h.Fields{"tools": []string{"web", "history"}}).OK()
	return server, model
}

func use(name string, arguments h.Fields) h.Reply {
	encoded, _ := json.Marshal(arguments)
	return h.Reply{Tools: []h.ToolUse{{Name: name, Arguments: string(encoded)}}}
}

// ask returns the status of a reply in a new chat, once it has ended or waits.
func ask(user *h.Client, model *h.Model, prompt string, steps ...h.Reply) h.Response {
	model.Run(prompt, append(steps, done)...)
	return user.Wait(user.Send("", prompt).Task)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}
