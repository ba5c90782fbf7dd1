package format

import (
	"fmt"
	"strings"
	"testing"
)

func claudeChat(messages ...string) string {
	return `{"uuid": "c", "name": "", "chat_messages": [` + strings.Join(messages, ",") + `]}`
}

func claudeTurn(key, sender string, second int, more string) string {
	return fmt.Sprintf(`{"uuid": %q, "sender": %q, "created_at": "2026-01-01T00:00:%02d.000000+00:00", %s}`, key, sender, second, more)
}

var claudeSamples = []sample{
	{
		"a flat export is put in order",
		claudeChat(claudeTurn("a2", "assistant", 2, `"text": "D"`), claudeTurn("a1", "assistant", 1, `"text": "B"`),
			claudeTurn("u2", "human", 2, `"text": "C"`), claudeTurn("u1", "human", 1, `"text": "A", "content": []`)),
		`u1< user "A"
		a1<u1 assistant "B"
		u2<a1 user "C"
		a2<u2 assistant "D" *`,
	},
	{
		"branches stay apart",
		claudeChat(claudeTurn("u", "human", 1, `"text": "Hi", "parent_message_uuid": "00000000-0000-4000-8000-000000000000"`),
			claudeTurn("new", "assistant", 3, `"text": "New", "parent_message_uuid": "u"`),
			claudeTurn("old", "assistant", 2, `"text": "Old", "parent_message_uuid": "u"`)),
		`u< user "Hi"
		new<u assistant "New" *
		old<u assistant "Old"`,
	},
	{
		"thinking and tools stay out of the text",
		claudeChat(claudeTurn("a", "assistant", 1, `"text": "Hmm. secret Wet today.", "content": [
			{"type": "thinking", "thinking": "Hmm."}, {"type": "token_budget"}, {"type": "injected_prompt_block", "prompt": "secret"},
			{"type": "tool_use", "name": "web_search", "input": {"query": "secret"}}, {"type": "tool_result", "content": [{"text": "secret"}]},
			{"type": "text", "text": "Wet é today.", "citations": [{"end_index": 5, "details": {"url": "https://www.example.com/rain"}}]},
			{"type": "yet_to_come", "text": "More."}]`)),
		`a< assistant "Wet é [1] today.\n\nMore." thought "Hmm." <example.com https://www.example.com/rain> *`,
	},
	{
		"artifacts are kept",
		claudeChat(claudeTurn("a", "assistant", 1, `"text": "This block is not supported", "content": [{"type": "text", "text": "Here"},
			{"type": "tool_use", "name": "artifacts", "input": {"command": "create", "title": "Notes", "type": "text/markdown", "content": "`+"```"+`"}},
			{"type": "tool_use", "name": "artifacts", "input": {"command": "update", "id": "notes", "old_str": "a", "new_str": "b\nc"}}]`)),
		"a< assistant \"Here\\n\\n**Notes**\\n\\n````markdown\\n```\\n````\\n\\n**notes**\\n\\n```diff\\n-a\\n+b\\n+c\\n```\" *",
	},
	{
		"a widget",
		claudeChat(claudeTurn("a", "assistant", 1, `"content": [{"type": "tool_use", "name": "visualize:show_widget", "input": {"title": "Map", "widget_code": "<svg/>"}}]`)),
		"a< assistant \"**Map**\\n\\n```html\\n<svg/>\\n```\" *",
	},
	{
		"the tags of 2024",
		claudeChat(claudeTurn("a", "assistant", 1,
			`"text": "Sure.\n<antThinking>A page.</antThinking>\n<antArtifact type=\"text/html\" title=\"A > B\">\n<p>Hi\n</antArtifact>\nDone."`)),
		"a< assistant \"Sure.\\n\\n**A > B**\\n\\n```html\\n<p>Hi\\n```\\n\\nDone.\" thought \"A page.\" *",
	},
	{
		"attachments",
		claudeChat(claudeTurn("u", "human", 1, `"text": "", "files": [{"file_name": "Lease.pdf"}, {"file_name": "Door.png"}],
			"attachments": [{"file_name": "Lease.pdf", "extracted_content": "Rent"}, {"file_name": "", "extracted_content": "Pasted"}]`)),
		`u< user "" Lease.txt="Rent" pasted.txt="Pasted" Door.png *`,
	},
	{"blank messages", claudeChat(claudeTurn("u", "human", 1, `"text": "", "content": [{"type": "text", "text": " "}]`)), "error: it has no messages"},
}

func TestClaude(t *testing.T) { check(t, claudeSamples) }

func TestAnUnknownSenderIsCounted(t *testing.T) {
	c := read(t, claudeChat(claudeTurn("u", "human", 1, `"text": "Hi"`), claudeTurn("x", "Guest", 2, `"text": "Me too"`)))
	if len(c.Messages) != 1 || c.Strangers != 1 {
		t.Errorf("%d messages and %d strangers", len(c.Messages), c.Strangers)
	}
}

func webUIReply(more string) string {
	return `{"id": "c", "chat": {"history": {"messages": {"a": {"role": "assistant", ` + more + `}}}}}`
}

var openWebUISamples = []sample{
	{
		"stale children, a dangling current id and nodes without id or role",
		`{"id": "c", "folder_id": "gone", "chat": {"messages": [{"role": "user", "content": "Stale"}], "history": {"currentId": "gone", "messages": {
			"u": {"parentId": null, "childrenIds": [], "role": "user", "content": "Hi", "timestamp": 1700000000},
			"junk": {"done": true},
			"new": {"parentId": "u", "role": "assistant", "content": "New", "timestamp": 1700000009},
			"old": {"parentId": "u", "role": "assistant", "content": "Old", "timestamp": 1700000005}}}}}`,
		`u< user "Hi"
		new<u assistant "New" *
		old<u assistant "Old"`,
	},
	{
		"a bare chat with only a list",
		`{"title": "Old", "models": ["m"], "timestamp": 1700000000000, "messages": [{"role": "user", "content": "A"}, {"role": "assistant", "content": "B"}]}`,
		`#0< user "A"
		#1<#0 assistant "B" *`,
	},
	{
		"details",
		webUIReply(`"content": "<details type=\"reasoning\" done=\"true\">\n<summary>Thought</summary>\n&gt; 1 &lt; 2\n> So\n</details>\n` +
			`<details type=\"tool_calls\" result=\"a > b\">\n<summary>Tool</summary>\n</details>\nYes <details>mine</details>"`),
		`a< assistant "Yes <details>mine</details>" thought "1 < 2\nSo" *`,
	},
	{"think tags", webUIReply(`"content": "<think>\nHm\n</think>\n\nYes"`), `a< assistant "Yes" thought "Hm" *`},
	{
		"the answer is only in output",
		webUIReply(`"content": "", "output": [{"type": "reasoning", "summary": [{"text": "Hm"}]}, {"type": "function_call_output", "output": "x"},
			{"type": "message", "content": [{"type": "output_text", "text": "Yes"}]}]`),
		`a< assistant "Yes" thought "Hm" *`,
	},
	{
		"parts and files",
		webUIReply(`"content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}}],
			"files": [{"type": "image", "url": "/api/v1/files/1/content"}, {"name": "a.md", "file": {"data": {"content": "# A"}}}]`),
		`a< assistant "See" image a.md="# A" image="png" *`,
	},
	{
		"sources",
		webUIReply(`"content": "Wet [2].", "sources": [{"source": {"name": "search"}, "metadata": [{"source": "https://a.example"},
			{"source": "https://a.example"}, {"source": "https://b.example", "title": "Rain"}]}]`),
		`a< assistant "Wet [2]." <a.example https://a.example> <Rain https://b.example> *`,
	},
	{
		"passages of a file",
		webUIReply(`"content": "So [1].", "sources": [{"source": {"name": "a.pdf"}, "document": ["One", "Two"],
			"metadata": [{"source": "a.pdf", "page": 2}, {"source": "a.pdf"}]}]`),
		"a< assistant \"So [1].\" <a.pdf, page 3  One\n\nTwo> *",
	},
	{
		"a merged answer",
		webUIReply(`"content": "Mine", "merged": {"status": true, "content": "<think>Hm</think>Ours"}`),
		`a< assistant "Mine\n\n---\n\n**Merged answer**\n\nOurs" thought "Hm" *`,
	},
	{"only a merged answer", webUIReply(`"content": "", "merged": {"status": true, "content": "Ours"}`), `a< assistant "Ours" *`},
	{"a failed reply", webUIReply(`"content": "Ye", "done": false, "error": {"content": "Timeout"}`), `a< assistant "Ye" (failed Timeout) *`},
	{"no history", `{"id": "c", "user_id": "u", "chat": null}`, "error: its messages are missing: it has no history.messages"},
}

func TestOpenWebUI(t *testing.T) { check(t, openWebUISamples) }

const libreChatTree = `[{"messageId": "u", "isCreatedByUser": true, "sender": "Ann", "text": "Hi", "children": [
	{"messageId": "a1", "text": "One", "createdAt": "2024-01-02T00:00:00.000Z"},
	{"messageId": "a2", "text": "Two", "createdAt": "2024-01-01T00:00:00.000Z", "children": []}]}]`

const libreChatOutline = `u< user "Hi"
	a1<u assistant "One"
	a2<u assistant "Two" *`

var libreChatSamples = []sample{
	{"nested", `{"conversationId": "c", "messages": ` + libreChatTree + `}`, libreChatOutline},
	{"messagesTree", `{"conversationId": "c", "messagesTree": ` + libreChatTree + `}`, libreChatOutline},
	{
		"flat",
		`{"conversationId": "c", "branches": true, "messages": [{"messageId": "a1", "parentMessageId": "u", "text": "One"},
			{"messageId": "u", "parentMessageId": "00000000-0000-0000-0000-000000000000", "isCreatedByUser": true, "text": "Hi"},
			{"messageId": "a2", "parentMessageId": "u", "text": "Two"}]}`,
		libreChatOutline,
	},
	{
		"one branch without links",
		`{"conversationId": "c", "branches": false, "messages": [{"messageId": "u", "isCreatedByUser": true, "text": "Hi"},
			{"messageId": "a", "parentMessageId": null, "text": "He", "unfinished": true}]}`,
		`u< user "Hi"
		a<u assistant "He" (interrupted) *`,
	},
	{
		"parts and citations",
		`{"conversationId": "c", "messages": [{"messageId": "a", "text": "Stale", "content": [null, {"type": "think", "think": "Hm"},
			{"type": "tool_call", "tool_call": {"args": "secret"}}, {"type": "text", "text": {"value": "Wet. \ue200\ue202turn0search1\ue202turn0news0\ue201"}},
			{"type": "text", "text": "\\ue203Cold.\\ue204\\ue202turn0search1"}],
			"attachments": [{"web_search": {"turn": 0, "organic": [{}, {"title": "Rain", "link": "https://example.com"}]}}]}]}`,
		`a< assistant "Wet. [1]\n\nCold. [1]" thought "Hm" <Rain https://example.com> *`,
	},
}

func TestLibreChat(t *testing.T) { check(t, libreChatSamples) }

func TestLibreChatKeepsModelsDownADeepChat(t *testing.T) {
	const depth = 4000
	c := read(t, `{"conversationId": "c", "options": {"model": "usual"}, "messages": [`+
		strings.Repeat(`{"text": "x", "children": [`, depth)+`{"text": "y", "model": "own"}`+strings.Repeat("]}", depth)+`]}`)
	last := c.Messages[len(c.Messages)-1]
	if len(c.Messages) != depth+1 || c.Head != last.Key || c.Messages[0].Model != "usual" || last.Model != "own" {
		t.Errorf("%d messages, the last of them %+v", len(c.Messages), last)
	}
}
