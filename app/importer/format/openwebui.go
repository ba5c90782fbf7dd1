package format

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// The block of a reply that was stopped may be left open.
	openWebUIDetails = regexp.MustCompile(
		`(?s)<details\b[^>]*?\btype="(reasoning|tool_calls|code_interpreter)"(?:"[^"]*"|[^">])*>` +
			`\s*(?:<summary>[^<]*</summary>)?(.*?)(?:</details>|$)\n?`,
	)
	quoteMarks = regexp.MustCompile(`(?m)^> ?`)
)

func isOpenWebUI(entry object) bool {
	return entry["history"].Get("messages").Exists() || entry["chat"].IsObject() ||
		(entry["chat"].Exists() && entry["user_id"].Exists()) ||
		(entry["models"].IsArray() && entry["messages"].IsArray())
}

func readOpenWebUI(entry object, _ *Assets) (draft, error) {
	chat := entry // older exports have no wrapping
	if entry["chat"].Exists() {
		chat = entry["chat"].Map()
	}
	history := chat["history"].Map()
	d := draft{
		Key:      cmp.Or(entry["id"].String(), chat["id"].String()),
		Title:    cmp.Or(entry["title"].String(), chat["title"].String()),
		Created:  cmp.Or(moment(entry["created_at"]), moment(chat["timestamp"])),
		Archived: entry["archived"].Bool(),
		Pinned:   entry["pinned"].Bool(),
		Head:     history["currentId"].String(),
	}
	if history["messages"].Type != gjson.JSON && !chat["messages"].IsArray() {
		return draft{}, errors.New("its messages are missing: it has no history.messages")
	}
	model := chat["models"].Get("0").Str
	read := func(messages gjson.Result) {
		for key, message := range messages.ForEach {
			m := openWebUIMessage(message.Map())
			m.Key, m.Model = cmp.Or(key.Str, m.Key), cmp.Or(m.Model, model)
			d.add(turn(m))
		}
	}
	// The list is a copy of one branch, and may disagree with the history.
	read(history["messages"])
	if len(d.nodes) == 0 {
		read(chat["messages"])
		chain(d.nodes)
	}
	return d, nil
}

func openWebUIMessage(message object) Message {
	m := Message{
		Key:     message["id"].String(),
		Parent:  message["parentId"].String(),
		Role:    message["role"].Str,
		Content: message["content"].Str,
		Model:   message["model"].Str,
		SentAt:  moment(message["timestamp"]),
	}
	for _, value := range message["files"].Array() {
		file := value.Map()
		name := cmp.Or(file["name"].Str, file["type"].Str, "file")
		if text := file["file"].Get("data.content").Str; text != "" {
			m.Files = append(m.Files, extractedFile(name, text))
		} else {
			m.Files = append(m.Files, linkedFile(name, file["url"].Str))
		}
	}
	if parts := message["content"]; parts.IsArray() {
		var said []string
		for _, part := range parts.Array() {
			said = append(said, cmp.Or(part.Str, part.Get("text").Str))
			if url := part.Get("image_url.url"); url.Exists() {
				m.Files = append(m.Files, linkedFile("image", url.Str))
			}
		}
		m.Content = paragraphs(said...)
	}
	if m.Role != assistant {
		return m
	}

	m.Content, m.Reasoning = openWebUIReply(m.Content, message["output"])
	m.Content = withOpenWebUISources(m.Content, first(message, "sources", "citations"))
	if done := message["done"]; done.Type != gjson.Null && !done.Bool() {
		m.Status = "interrupted"
	}
	if failure := message["error"]; failure.IsObject() || failure.Type == gjson.True {
		m.Status, m.Error = "failed", failure.Get("content").Str
	}
	return m
}

// openWebUIReply parts what a reply says from what it thought. Newer versions have
// both in output, and may leave the content empty.
func openWebUIReply(content string, output gjson.Result) (said, thought string) {
	thought, said = splitThought(content)
	if strings.Contains(said, "<details") {
		thoughts := []string{thought}
		said = strings.TrimSpace(rewrite(said, openWebUIDetails, func(groups []string) string {
			if groups[1] == "reasoning" {
				thoughts = append(
					thoughts,
					strings.TrimSpace(quoteMarks.ReplaceAllString(html.UnescapeString(groups[2]), "")),
				)
			}
			return ""
		}))
		thought = paragraphs(thoughts...)
	}

	items := map[string][]string{}
	for _, item := range output.Array() {
		kind := item.Get("type").Str
		items[kind] = append(
			items[kind],
			cmp.Or(texts(item.Get("content"), "text"), texts(item.Get("summary"), "text")),
		)
	}
	return cmp.Or(paragraphs(said), paragraphs(items["message"]...)), cmp.Or(paragraphs(items["reasoning"]...), thought)
}

// withOpenWebUISources says what the [1] and [2] in a reply stand for.
func withOpenWebUISources(text string, sources gjson.Result) string {
	const mostSources = 100
	var cited []string
	seen := map[string]bool{}
	for _, source := range sources.Array() {
		name := source.Get("source.name").Str
		for _, passage := range source.Get("metadata").Array() {
			address := passage.Get("source").Str
			if seen[address] || len(seen) == mostSources {
				continue
			}
			seen[address] = true
			if marker := fmt.Sprintf("[%d]", len(seen)); strings.Contains(text, marker) {
				label := fmt.Sprintf("%.200s", cmp.Or(first(passage.Map(), "title", "name").Str, name))
				cited = append(cited, "- "+marker+" "+link(label, address))
			}
		}
	}
	return paragraphs(text, strings.Join(cited, "\n"))
}
