package format

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func gptChat(current string, nodes ...string) string {
	return fmt.Sprintf(`{"id": "c", "title": null, "current_node": %q, "mapping": {"root": {"message": null, "parent": null}, %s}}`,
		current, strings.Join(nodes, ","))
}

// gptNode has no children, times or metadata unless more gives them.
func gptNode(key, parent, role, content string, more ...string) string {
	if !strings.HasPrefix(content, `{"`) {
		content = `{"content_type": "text", "parts": ["` + content + `"]}`
	}
	return fmt.Sprintf(`%q: {"parent": %q, "message": {"author": {"role": %q}, %s}}`,
		key, parent, role, strings.Join(append(more, `"content": `+content), ","))
}

func gptReply(text, metadata string) string {
	return gptChat("a", gptNode("a", "root", "assistant", text, `"metadata": `+metadata))
}

func gptImage(pointer, more string) string {
	return `{"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer", "asset_pointer": "` + pointer + `"` + more + `]}`
}

const gptResearch = `{"status": "completed", "report_message": {"content": {"parts": ["Wet【7†L1-L2】."]},
	"metadata": {"content_references": [{"matched_text": "【7†L1-L2】", "title": "\n\tRain\n", "url": "https://example.com"}]}}}`

// named gives a chat the id by which the library knows it.
func named(id, chat string) string { return strings.Replace(chat, `"c"`, strconv.Quote(id), 1) }

var chatGPTAssets = []File{
	textFile("file-Ab1-holiday.png", "old upload"),
	textFile("file_00ff.dat", "new upload"),
	textFile("dalle-generations/file-Cd2-0a1b.webp", "drawing"),
	textFile("file_77aa.dat", "library picture"),
	textFile("conversation_asset_file_names.json", `{"file_00ff.dat": "Receipt.jpg"}`),
	textFile("library_files.json", `[{"file_id": "file_77aa", "file_name": "Cat.png", "image_gen_generation_id": "g",
		"origination_thread_id": "drawn", "origination_message_id": "gone", "created_at": "2026-08-01T00:00:09Z"},
		{"file_id": "file_88bb", "file_name": "Rain.json", "library_artifact_type": "deep_research_report",
		"origination_thread_id": "researched", "created_at": "2026-08-01T00:00:09Z"}]`),
	textFile("file_88bb.dat", `{"activity_messages": ["secret"], "widget_state": `+gptResearch+`}`),
}

var chatGPTSamples = []sample{
	{
		"branches come from parents alone",
		gptChat("a1", gptNode("a2", "u", "assistant", "Two"), gptNode("u", "root", "user", "Hi"), gptNode("a1", "u", "assistant", "One")),
		`u< user "Hi"
		a2<u assistant "Two"
		a1<u assistant "One" *`,
	},
	{
		"hidden nodes link the tree",
		gptChat("empty",
			gptNode("s", "root", "system", "Be kind"),
			gptNode("custom", "s", "user", `{"content_type": "user_editable_context", "user_instructions": "Be brief"}`),
			gptNode("u", "custom", "user", "Sum it"),
			gptNode("flagged", "u", "user", "Context", `"metadata": {"is_visually_hidden_from_conversation": true}`),
			gptNode("call", "flagged", "assistant", "sum()", `"recipient": "python"`),
			gptNode("out", "call", "tool", `{"content_type": "execution_output", "text": "3"}`),
			gptNode("aside", "out", "assistant", "Nearly there", `"channel": "commentary"`),
			gptNode("a", "aside", "assistant", "Three", `"channel": "final", "recipient": "all"`),
			gptNode("empty", "a", "assistant", "")),
		`u< user "Sum it"
		a<u assistant "Three" *`,
	},
	{
		"inverted times and a dangling current node",
		gptChat("gone", gptNode("u", "root", "user", "Hi", `"create_time": 1700000050`),
			gptNode("new", "u", "assistant", "New", `"create_time": 1700000020`),
			gptNode("old", "u", "assistant", "Old", `"create_time": 1700000010`)),
		`u< user "Hi"
		new<u assistant "New" *
		old<u assistant "Old"`,
	},
	{
		"thoughts go to their reply",
		gptChat("a", gptNode("t", "root", "assistant", `{"content_type": "thoughts", "thoughts": [{"summary": "Plan", "content": "Add"}]}`),
			gptNode("r", "t", "assistant", `{"content_type": "reasoning_recap", "content": "Thought for 2s"}`),
			gptNode("a", "r", "assistant", "Four")),
		`a< assistant "Four" thought "**Plan**\n\nAdd" *`,
	},
	{"a stopped reply", gptReply("Onc", `{"finish_details": {"type": "interrupted"}}`), `a< assistant "Onc" (cancelled) *`},
	{"half an emoji", gptReply(`Hi \ud83d there`, `null`), "a< assistant \"Hi \ufffd there\" *"},
	{
		"citations and entities",
		gptReply(`😀 \ue200entity\ue202[\"city\",\"Porto\",0]\ue201 is \ue203wet\ue204. \ue200cite\ue202turn0search1\ue201 So \ue200cite\ue202turn9news9\ue201.`,
			`{"content_references": [{"matched_text": "\ue200cite\ue202turn0search1\ue201", "start_idx": 999,
				"items": [{"title": "Rain [2026]", "url": "https://example.com/a_(b)"}, {"title": "Bad", "url": "javascript:alert(1)"}]},
				{"matched_text": " ", "type": "sources_footnote", "sources": [{"title": "All", "url": "https://example.com"}]}]}`),
		`a< assistant "😀 Porto is wet. [1][2] So." <Rain [2026] https://example.com/a_(b)> <Bad> <All https://example.com> *`,
	},
	{
		"older citations",
		gptReply(`Wet【11†source】, 【quoted】.`, `{"citations": [{"metadata": {"title": "Rain", "url": "https://example.com"}}]}`),
		`a< assistant "Wet [1], 【quoted】." <Rain https://example.com> *`,
	},
	{"a writing block", gptReply(`Here:\n:::writing{variant=\"email\"}\nDear Ann\n:::`, `{}`), `a< assistant "Here:\nDear Ann" *`},
	{"an email's subject", gptReply(`:::writing{id=\"1\" subject=\"Rent\" variant=\"email\"}\nDear Ann\n:::`, `{}`), `a< assistant "**Rent**\n\nDear Ann" *`},
	{"a formula", gptReply(`So \ue200genui\ue202{\"math_block_widget_v2\":{\"content\":\"y=x^2\"}}\ue201`, `{}`), `a< assistant "So $$y=x^2$$" *`},
	{"a marker that is spelled out", gptReply(`Wet&#8203;:contentReference[oaicite:0]{index=0}.`, `{}`), `a< assistant "Wet." *`},
	{
		"uploads",
		gptChat("u3",
			gptNode("u1", "root", "user", gptImage("file-service://file-Ab1", `}, "Where?"`), `"metadata": {"attachments": [{"id": "file-Ab1", "name": "Holiday.png"}]}`),
			gptNode("u2", "u1", "user", gptImage("sediment://file_00ff", "}")),
			gptNode("u3", "u2", "user", "", `"metadata": {"attachments": [{"id": "file-Zz9", "name": "Gone.pdf"}]}`)),
		`u1< user "Where?" Holiday.png="old upload"
		u2<u1 user "" Receipt.jpg="new upload"
		u3<u2 user "" Gone.pdf *`,
	},
	{
		"drawings, with and without a reply after them",
		gptChat("t2", gptNode("t1", "root", "tool", gptImage("file-service://file-Cd2", `, "metadata": {"dalle": {}}}`)),
			gptNode("a", "t1", "assistant", "Done"),
			gptNode("t2", "a", "tool", gptImage("file-service://file-Cd2", `, "metadata": {"dalle": {}}}`))),
		`a< assistant "Done" 0a1b.webp="drawing"
		t2<a assistant "" 0a1b.webp="drawing" *`,
	},
	{
		"a drawing that only the library lists",
		named("drawn", gptChat("a", gptNode("u", "root", "user", "A cat", `"create_time": 1785542400`),
			gptNode("a", "u", "assistant", "Done", `"create_time": 1785542410`))),
		`u< user "A cat"
		a<u assistant "Done" Cat.png="library picture" *`,
	},
	{
		"a drawing whose reply is left out",
		named("drawn", gptChat("u2", gptNode("u1", "root", "user", "A cat", `"create_time": 1785542400`),
			gptNode("u2", "u1", "user", "Thanks", `"create_time": 1785542410`))),
		`u1< user "A cat"
		file_77aa<u1 assistant "" Cat.png="library picture"
		u2<file_77aa user "Thanks" *`,
	},
	{
		"a drawing that both a message and the library list",
		named("drawn", gptChat("t", gptNode("u", "root", "user", "A cat"),
			gptNode("t", "u", "tool", gptImage("sediment://file_77aa", `, "metadata": {"dalle": {}}}`)))),
		`u< user "A cat"
		t<u assistant "" Cat.png="library picture" *`,
	},
	{
		"deep research in a widget",
		gptChat("t", gptNode("u", "root", "user", "Rain?"), gptNode("t", "u", "tool", `{"content_type": "code", "text": "{}"}`,
			`"channel": "commentary", "metadata": {"chatgpt_sdk": {"widget_state": `+strconv.Quote(gptResearch)+`}}`)),
		`u< user "Rain?"
		t<u assistant "Wet [1]." <Rain https://example.com> *`,
	},
	{
		"deep research in the library",
		named("researched", gptChat("u", gptNode("u", "root", "user", "Rain?"))),
		`u< user "Rain?"
		file_88bb<u assistant "" Rain.md="Wet [1].\n\n1. [Rain](https://example.com)" *`,
	},
	{
		"a canvas",
		gptChat("a", gptNode("c", "root", "assistant", `{\"name\": \"Letter\", \"content\": \"Dear Ann\"}`, `"recipient": "canmore.create_textdoc"`),
			gptNode("a", "c", "assistant", "Drafted")),
		`a< assistant "Drafted" Letter.txt="Dear Ann" *`,
	},
	{
		"a voice chat",
		gptChat("u", gptNode("u", "root", "user", `{"content_type": "multimodal_text", "parts": [
			{"content_type": "audio_transcription", "text": "Hello"}, {"content_type": "audio_asset_pointer"}, null]}`)),
		`u< user "Hello" *`,
	},
	{"no mapping", `{"title": "Lost", "mapping": null}`, "error: its messages are missing: mapping is not an object"},
	{"nothing to show", gptChat("s", gptNode("s", "root", "system", "")), "error: it has no messages"},
}

func TestChatGPT(t *testing.T) { check(t, chatGPTSamples, chatGPTAssets...) }

func TestChatGPTKeepsTimesAndModels(t *testing.T) {
	c := read(t, `{"conversation_id": "c", "title": " As  it was ", "create_time": 1700000000.5, "is_archived": true, "default_model_slug": "auto",
		"mapping": {`+gptNode("u", "", "user", "Hi", `"create_time": null`)+","+
		gptNode("a", "u", "assistant", "Hello", `"create_time": 1700000009, "metadata": {"model_slug": "gpt-4o"}`)+`}}`)
	got := fmt.Sprintln(c.Key, c.Title, c.Archived, c.Messages[0].SentAt.UnixMilli(), c.Messages[1].SentAt.Unix(), c.Messages[1].Model)
	if want := "chatgpt:c  As  it was  true 1700000000500 1700000009 gpt-4o\n"; got != want {
		t.Errorf("got %s", got)
	}
}
