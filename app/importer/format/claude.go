package format

import (
	"cmp"
	"errors"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// Until late 2024, reasoning and artifacts were tags in the text.
	claudeTag = regexp.MustCompile(
		`(?s)\s*(?:<antThinking>(.*?)(?:</antThinking>|$)|` +
			`<antArtifact\b((?:"[^"]*"|[^">])*)>(.*?)(?:</antArtifact>|$))\s*`,
	)
	claudeAttribute = regexp.MustCompile(`(\w+)="([^"]*)"`)

	artifactLanguages = map[string]string{
		"text/html": "html", "text/markdown": "markdown", "image/svg+xml": "svg",
		"application/vnd.ant.react": "jsx", "application/vnd.ant.mermaid": "mermaid",
	}
)

func readClaude(chat object, _ *Assets) (draft, error) {
	if !chat["chat_messages"].IsArray() {
		return draft{}, errors.New("its messages are missing: chat_messages is not a list")
	}
	d := draft{
		Key:     chat["uuid"].String(),
		Title:   chat["name"].String(),
		Created: moment(chat["created_at"]),
		Pinned:  chat["is_starred"].Bool(),
		Head:    chat["current_leaf_message_uuid"].String(),
	}
	for _, message := range chat["chat_messages"].ForEach {
		m := claudeMessage(message.Map())
		m.Model = chat["model"].Str
		if m.SentAt.IsZero() && len(d.nodes) > 0 {
			m.SentAt = d.nodes[len(d.nodes)-1].SentAt
		}
		d.add(turn(m))
	}
	if !slices.ContainsFunc(d.nodes, func(n node) bool { return n.Parent != "" }) {
		sortFlatChat(d.nodes)
		chain(d.nodes)
	}
	return d, nil
}

// sortFlatChat orders the messages of older exports, which come shuffled and give
// a prompt and its reply the same time.
func sortFlatChat(nodes []node) {
	if len(nodes) > 2 && !slices.ContainsFunc(nodes, func(n node) bool { return !n.SentAt.Equal(nodes[0].SentAt) }) {
		return // the times say nothing, and sorting would put every prompt first
	}
	slices.SortStableFunc(nodes, func(a, b node) int {
		return cmp.Or(a.SentAt.Compare(b.SentAt), strings.Compare(b.Role, a.Role))
	})
}

func claudeMessage(message object) Message {
	m := Message{
		Key:    message["uuid"].String(),
		Parent: message["parent_message_uuid"].String(),
		Role:   strings.Replace(message["sender"].Str, "human", user, 1),
		SentAt: moment(message["created_at"]),
		Files:  claudeFiles(message),
	}
	// The text member mixes in reasoning and tool payloads, so it is the last resort.
	var said, thought []string
	blocks := message["content"].Array()
	if len(blocks) == 0 || !message["content"].IsArray() {
		said = []string{first(message, "text", "content").Str}
	}
	for _, value := range blocks {
		switch block := value.Map(); block["type"].Str {
		case "thinking":
			thought = append(thought, cmp.Or(block["thinking"].Str, texts(block["summaries"], "summary")))
		case "tool_use":
			said = append(said, claudeDocument(block["name"].Str, block["input"].Map()))
		case "tool_result", "token_budget", "injected_prompt_block":
		default: // text, a voice note, or a kind that is yet to come
			said = append(said, withClaudeCitations(block["text"].String(), block["citations"].Array()))
		}
	}
	m.Content = paragraphs(said...)
	if m.Role == assistant && strings.Contains(m.Content, "<ant") {
		var tagged []string
		m.Content, tagged = splitClaudeTags(m.Content)
		thought = append(thought, tagged...)
	}
	m.Reasoning = paragraphs(thought...)
	return m
}

func splitClaudeTags(text string) (content string, thoughts []string) {
	var said []string
	from := 0
	for _, span := range claudeTag.FindAllStringIndex(text, -1) {
		groups := claudeTag.FindStringSubmatch(text[span[0]:span[1]])
		attributes := map[string]string{}
		for _, pair := range claudeAttribute.FindAllStringSubmatch(groups[2], -1) {
			attributes[pair[1]] = html.UnescapeString(pair[2])
		}
		language := cmp.Or(attributes["language"], artifactLanguages[attributes["type"]])
		said = append(said, text[from:span[0]], document(attributes["title"], language, groups[3]))
		thoughts, from = append(thoughts, groups[1]), span[1]
	}
	return paragraphs(append(said, text[from:])...), thoughts
}

// claudeDocument shows what a tool call writes for the user. Other calls are plumbing.
func claudeDocument(tool string, input object) string {
	if strings.HasSuffix(tool, "show_widget") {
		return document(input["title"].Str, "html", input["widget_code"].Str)
	}
	if !slices.Contains([]string{"artifacts", "create_file", "Write", "str_replace", "Edit"}, tool) {
		return ""
	}
	file := first(input, "path", "file_path").Str
	title := cmp.Or(input["title"].Str, file[strings.LastIndex(file, "/")+1:], input["id"].Str)
	if old := first(input, "old_str", "old_string").Str; old != "" {
		mark := func(sign, text string) string { return sign + strings.ReplaceAll(text, "\n", "\n"+sign) }
		return document(title, "diff", mark("-", old)+"\n"+mark("+", first(input, "new_str", "new_string").Str))
	}
	language := cmp.Or(
		input["language"].Str,
		artifactLanguages[input["type"].Str],
		strings.TrimPrefix(path.Ext(file), "."),
	)
	return document(title, language, first(input, "content", "file_text").Str)
}

// withClaudeCitations names each source after the words that it supports.
func withClaudeCitations(text string, citations []gjson.Result) string {
	if len(citations) == 0 {
		return text
	}
	runes := []rune(text)
	links := map[int][]string{}
	for _, c := range citations {
		end := int(min(max(c.Get("end_index").Int(), 1), int64(len(runes))))
		links[end] = append(links[end], link(c.Get("title").Str, cmp.Or(c.Get("details.url").Str, c.Get("url").Str)))
	}
	var cited strings.Builder
	for i, r := range runes {
		cited.WriteRune(r)
		if sources := links[i+1]; sources != nil {
			cited.WriteString(citation(sources...))
		}
	}
	return cited.String()
}

// claudeFiles has the text that Claude took from each document. The export holds no file itself.
func claudeFiles(message object) (files []File) {
	seen := map[string]bool{}
	for _, attachment := range message["attachments"].Array() {
		name := attachment.Get("file_name").Str
		files, seen[name] = append(files, extractedFile(name, attachment.Get("extracted_content").Str)), true
	}
	for _, file := range message["files"].Array() {
		if name := file.Get("file_name").Str; !seen[name] {
			files = append(files, File{Name: cmp.Or(name, "file")})
		}
	}
	return files
}

// extractedFile is the text of a document, under a name that does not pass it off as the original.
func extractedFile(name, text string) File {
	name = cmp.Or(name, "pasted.txt")
	if text == "" {
		return File{Name: name}
	}
	if slices.Contains(
		[]string{"", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".xls", ".xlsx", ".ppt", ".pptx"},
		strings.ToLower(path.Ext(name)),
	) {
		name = strings.TrimSuffix(name, path.Ext(name)) + ".txt"
	}
	return textFile(name, text)
}
