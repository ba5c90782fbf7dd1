package format

import (
	"maps"
	"testing"
)

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	for name, c := range map[string]struct {
		entry string
		want  map[string]int
	}{
		"a plain ChatGPT chat": {
			gptChat("a", gptNode("s", "root", "system", ""), gptNode("u", "s", "user", "Hi"),
				gptNode("t", "u", "assistant", `{"content_type": "thoughts", "thoughts": [{"content": "Hm"}]}`),
				gptNode("a", "t", "assistant", "Hello")),
			nil,
		},
		"ChatGPT": {
			gptChat("t",
				gptNode("s", "root", "system", "Be kind"),
				gptNode("custom", "s", "user", `{"content_type": "user_editable_context", "user_instructions": "Be brief"}`),
				gptNode("u", "custom", "user", `{"content_type": "multimodal_text", "parts": ["Hi", {"content_type": "audio_asset_pointer"}]}`),
				gptNode("call", "u", "assistant", "sum()", `"recipient": "python"`),
				gptNode("out", "call", "tool", `{"content_type": "execution_output", "text": "3"}`),
				gptNode("aside", "out", "assistant", "Nearly there", `"channel": "commentary"`),
				gptNode("new", "aside", "assistant", `{"content_type": "hologram", "text": "?"}`),
				gptNode("a", "new", "assistant", `Three \ue200cite\ue202turn9news9\ue201`),
				gptNode("t", "a", "assistant", `{"content_type": "thoughts", "thoughts": [{"content": "Hm"}]}`)),
			map[string]int{
				systemPrompts: 1, customInstructions: 1, recordings: 1, toolCalls: 1, toolResults: 1, remarks: 1,
				otherContent("hologram"): 1, unknownCitations: 1, lostReasoning: 1,
			},
		},
		"Claude": {
			`{"summary": "About rain", "chat_messages": [` + claudeTurn("a", "assistant", 1, `"content": [
				{"type": "tool_use", "name": "web_search"}, {"type": "tool_result", "content": [{"text": "Rain"}]},
				{"type": "token_budget"}, {"type": "image"}, {"type": "text", "text": "Wet"}]`) + `]}`,
			map[string]int{summaries: 1, toolCalls: 1, toolResults: 1, otherContent("image"): 1},
		},
		"Open WebUI": {
			`{"folder_id": "f", "meta": {"tags": ["rain"]}, "chat": {"params": {"system": "Be kind"}, "tags": [ ],
				"files": [{"name": "a.pdf"}], "history": {"messages": {"a": {"role": "assistant", "annotation": {"rating": -1},
				"content": "<details type=\"code_interpreter\">1+1</details>2", "output": [{"type": "function_call"}]}}}}}`,
			map[string]int{tags: 1, systemPrompts: 1, chatFiles: 1, ratings: 1, codeRuns: 1, toolCalls: 1},
		},
		"LibreChat": {
			`{"conversationId": "c", "options": {"promptPrefix": "Be kind"}, "messages": [{"messageId": "a", "text": "Hi",
				"feedback": {"rating": "thumbsUp"}, "content": [null, {"type": "tool_call"}]}, {"messageId": "a", "text": "Twin"}]}`,
			map[string]int{systemPrompts: 1, ratings: 1, toolCalls: 1, repeatedMessages: 1},
		},
	} {
		if got := read(t, c.entry).LeftOut; !maps.Equal(got, c.want) {
			t.Errorf("%s leaves out %v, want %v", name, got, c.want)
		}
	}
}
