//go:build services

package clients_test

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// Each script takes the same steps with its client, and prints a line for each.
func TestResponsesThroughAKill(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		// manages says that the client can also list input, cancel and delete.
		manages bool
	}{
		"openai for Node":       {"responses-openai.js", true},
		"openai for Python":     {"responses_openai.py", true},
		"Agents SDK for Node":   {"responses-agents.js", false},
		"Agents SDK for Python": {"responses_agents.py", false},
		"AI SDK":                {"responses-ai-sdk.js", false},
	} {
		t.Run(name, func(t *testing.T) {
			model, tools, plain, streamed := h.NewModel(t), h.NewToolServer(t), h.NewGate(2), h.NewGate(2)
			model.On("Plain", h.Reply{Text: "one two three four", Gate: plain})
			model.On("Stream", h.Reply{Reasoning: "Go on counting.", Text: "five six seven", Gate: streamed})
			weather, write := h.Use("weather", `{"city": "Oslo"}`), h.Use("lab__write", "{}")
			weather.Reasoning, weather.Text, write.Text = "Ask.", "One moment.", "Saving."
			model.Run("Weather", weather, h.Reply{Text: "Take a coat."})
			model.Run("Save", write, h.Reply{Text: "Saved."})
			model.On("Sum", h.Reply{Text: `{"sum": 4}`})
			model.On("Endless", h.Reply{Gate: h.NewGate(0)})
			server := h.Start(t, model.Env())
			server.AddTools(tools, "writes")
			ann := server.Member()
			client := startClient(t, server, ann, c.script)

			client.surviveKills(model, plain, streamed)
			client.expect("tools: Take a coat.", "approved: Saved.", "next: You said: Thanks", "structured: 4")
			if c.manages {
				client.expect("managed: 7 cancelled 404")
			}
			client.wait()

			results := model.AwaitCall("Weather", 2).Results
			if len(results) != 1 || results[0].Text != "Snow in Oslo" {
				t.Errorf("the model got the results %v", results)
			}
			if turns := model.AwaitCall("Thanks", 1).Turns; len(turns) != 5 || turns[2].Text != "write: {}" {
				t.Errorf("the turn after the approval has the history %v", turns)
			}
			count := func(collection string) int { return ann.List(collection, "").OK().Num("totalItems") }
			chats, tasks, runs := count("sessions"), count("tasks"), len(tools.Runs())
			if chats != 5 || tasks != 7 || runs != 1 {
				t.Errorf("there are %d chats, %d tasks and %d tool calls, want 5, 7 and 1", chats, tasks, runs)
			}
		})
	}
}

func TestWebSocketsAndCompaction(t *testing.T) {
	model := h.NewModel(t)
	model.Run("Weather", h.Use("weather", `{"city": "Oslo"}`), h.Reply{Text: "Take a coat."})
	server := h.Start(t, model.Env())
	client := startClient(t, server, server.Member(), "responses_socket.py")
	client.expect("steered: You said: Wasps", "compacted: You said: Hives", "agent: Take a coat.")
	client.wait()
}
