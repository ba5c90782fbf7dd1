//go:build services

// Package clients_test runs OpenAI's own clients, and others that speak its API, against the built server.
package clients_test

import (
	"os/exec"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestPythonScriptsPassRuff(t *testing.T) {
	ruff := exec.CommandContext(t.Context(), "ruff", "check", "--no-cache", "--line-length=120",
		"--select=E,F,W,I,B,UP,ANN", "--exclude=node_modules,.tools", "../../..")
	if output, err := ruff.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// Each script takes the same steps with its client, and prints a line for each.
func TestChatCompletionsThroughAKill(t *testing.T) {
	for name, script := range map[string]string{
		"openai for Node":   "completions-openai.js",
		"openai for Python": "completions_openai.py",
		"AI SDK":            "completions-ai-sdk.js",
	} {
		t.Run(name, func(t *testing.T) {
			model, plain, streamed := h.NewModel(t), h.NewGate(2), h.NewGate(2)
			model.On("Plain", h.Reply{Text: "one two three four", Gate: plain})
			model.On("Stream", h.Reply{Text: "five six seven", Gate: streamed})
			model.Run("Weather", h.Use("weather", `{"city": "Oslo"}`), h.Reply{Text: "Take a coat."})
			model.On("Sum", h.Reply{Text: `{"sum": 4}`})
			server := h.Start(t, model.Env())
			ann := server.Member()
			client := startClient(t, server, ann, script)

			client.surviveKills(model, plain, streamed)
			client.expect("tools: Take a coat.", "structured: 4", "refused: 400 logprobs")
			client.wait()

			if results := model.AwaitCall("Weather", 2).Results; len(results) != 1 || results[0].Text != "Snow in Oslo" {
				t.Errorf("the model got the results %v", results)
			}
			chats := ann.List("sessions", "").OK().Num("totalItems")
			tasks := ann.List("tasks", "").OK().Num("totalItems")
			if chats != 4 || tasks != 5 {
				t.Errorf("there are %d chats and %d tasks, want 4 and 5", chats, tasks)
			}
		})
	}
}
