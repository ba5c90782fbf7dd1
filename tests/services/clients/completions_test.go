//go:build services

// Package clients_test runs OpenAI's own clients, and others that speak its API, against the built server.
package clients_test

import (
	"bufio"
	"os"
	"os/exec"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestPythonScriptsPassRuff(t *testing.T) {
	ruff := exec.CommandContext(t.Context(), "ruff", "check", "--no-cache", "--line-length=120",
		"--select=E,F,W,I,B,UP,ANN", "--exclude=node_modules", ".")
	if output, err := ruff.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// Each script takes the same steps with its client, and prints a line for each.
func TestChatCompletionsThroughAKill(t *testing.T) {
	for name, command := range map[string][]string{
		"openai for Node":   {"node", "completions-openai.js"},
		"openai for Python": {"../../../.tools/clients/bin/python", "-u", "completions_openai.py"},
		"AI SDK":            {"node", "completions-ai-sdk.js"},
	} {
		t.Run(name, func(t *testing.T) {
			model, plain, streamed := h.NewModel(t), h.NewGate(2), h.NewGate(2)
			model.On("Plain", h.Reply{Text: "one two three four", Gate: plain})
			model.On("Stream", h.Reply{Text: "five six seven", Gate: streamed})
			model.Run("Weather", h.Use("weather", `{"city": "Oslo"}`), h.Reply{Text: "Take a coat."})
			model.On("Sum", h.Reply{Text: `{"sum": 4}`})
			server := h.Start(t, model.Env())
			ann := server.Member()

			script := exec.CommandContext(t.Context(), command[0], command[1:]...)
			script.Env = append(os.Environ(), "OPENAI_BASE_URL="+server.URL+"/v1",
				"OPENAI_API_KEY="+ann.Key(nil).Secret(),
				"MODEL="+ann.Get("/v1/models").OK().Str("data.0.id"))
			script.Stderr = t.Output()
			stdout, err := script.StdoutPipe()
			if err != nil || script.Start() != nil {
				t.Fatal("the client does not start; make clients installs it", err)
			}
			lines := bufio.NewScanner(stdout)
			expect := func(want string) {
				t.Helper()
				if lines.Scan(); lines.Text() != want {
					t.Fatalf("the client printed %q, want %q", lines.Text(), want)
				}
			}
			restart := func(gate *h.Gate) {
				server.Kill()
				gate.Open()
				server.Start()
			}

			expect("ready")
			model.AwaitCall("Plain", 1)
			ann.Stream(ann.List("tasks", "").OK().Str("items.0.id")).UntilText("one two")
			restart(plain)
			expect("plain: one two three four")

			expect("streaming: five six")
			restart(streamed)
			expect("cut")
			expect("recovered: five six seven")

			expect("tools: Take a coat.")
			expect("structured: 4")
			expect("refused: 400 logprobs")
			if err := script.Wait(); err != nil {
				t.Fatal(err)
			}

			if results := model.AwaitCall("Weather",
				2).Results; len(results) != 1 || results[0].Text != "Snow in Oslo" {
				t.Errorf("the model got the results %v", results)
			}
			chats, tasks := ann.List("sessions", "").OK().Num("totalItems"), ann.List("tasks",
				"").OK().Num("totalItems")
			if chats != 4 || tasks != 5 {
				t.Errorf("there are %d chats and %d tasks, want 4 and 5", chats, tasks)
			}
		})
	}
}
