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

	"github.com/chatkeep/chatkeep/app/chat"
)

var (
	// Until late 2024, reasoning and artifacts were tags in the text.
	claudeTag = regexp.MustCompile(
		`(?s)\s*(?:<antThinking>(.*?)(?:</antThinking>|$)|` +
			`<antArtifact\b((?:"[^"]*"|[^">])*)>(.*?)(?:</antArtifact>|$))\s*`,
	)
	claudeAttribute = regexp.MustCompile(`(\w+)="([^"]*)"`)

	claudeEndings = map[string]string{"max_tokens": "length", "refusal": "refusal"}

	artifactLanguages = map[string]string{
		"text/html": "html", "text/markdown": "markdown", "image/svg+xml": "svg",
		"application/vnd.ant.react": "jsx", "application/vnd.ant.mermaid": "mermaid",
	}
)

func readClaude(entry object, assets *Assets) (draft, error) {
	if !entry["chat_messages"].IsArray() {
		return draft{}, errors.New("its messages are missing: chat_messages is not a list")
	}
	d := draft{
		Key:     entry["uuid"].String(),
		Title:   entry["name"].String(),
		Created: moment(entry["created_at"]),
		Pinned:  entry["is_starred"].Bool(),
		Folder:  claudeProject(entry, assets),
		Head:    entry["current_leaf_message_uuid"].String(),
	}
	for _, message := range entry["chat_messages"].ForEach {
		m := claudeMessage(message.Map())
		m.Model = entry["model"].Str
		if m.SentAt.IsZero() && len(d.nodes) > 0 {
			m.SentAt = d.nodes[len(d.nodes)-1].SentAt
		}
		d.add(turn(m))
	}
	d.countAny(summaries, entry["summary"])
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
			written := claudeDocument(block["name"].Str, block["input"].Map())
			if written == "" {
				m.leaveOut(toolCalls)
			}
			said = append(said, written)
		case "tool_result":
			m.leaveOutAny(toolResults, block["content"])
		case "injected_prompt_block":
			m.leaveOut(systemPrompts)
		case "token_budget": // it holds nothing
		default: // text, a voice note, or a kind that is yet to come
			if kind := block["type"].Str; kind != "text" && kind != "" && !block["text"].Exists() {
				m.leaveOut(otherContent(kind))
			}
			said = append(said, m.withClaudeCitations(block["text"].String(), block["citations"].Array()))
		}
	}
	m.FinishReason = claudeEndings[message["stop_reason"].Str]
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

// withClaudeCitations puts each source's number after the words that it supports.
func (m *Message) withClaudeCitations(text string, citations []gjson.Result) string {
	if len(citations) == 0 {
		return text
	}
	runes := []rune(text)
	byEnd := map[int][]chat.Source{}
	for _, c := range citations {
		end := len(runes) // a citation without offsets is the whole block's
		if index := c.Get("end_index"); index.Exists() {
			end = int(min(max(index.Int(), 1), int64(end)))
		}
		title := cmp.Or(c.Get("title").Str, c.Get("document_title").Str, c.Get("details.title").Str)
		address := cmp.Or(c.Get("details.url").Str, c.Get("url").Str)
		byEnd[end] = append(byEnd[end], source(title, address, c.Get("cited_text").Str))
	}
	var cited strings.Builder
	for i, r := range runes {
		cited.WriteRune(r)
		if sources := byEnd[i+1]; sources != nil {
			cited.WriteString(m.cite(sources...))
		}
	}
	return cited.String()
}

// claudeFiles has the text that Claude took from each document. The export holds no file itself.
func claudeFiles(message object) (files []File) {
	seen := map[string]bool{}
	for _, attachment := range message["attachments"].Array() {
		name := attachment.Get("file_name").Str
		files, seen[name] = append(files, ExtractedFile(name, attachment.Get("extracted_content").Str)), true
	}
	listed := message["files"].Array()
	if len(listed) == 0 {
		listed = message["files_v2"].Array()
	}
	for _, file := range listed {
		if name := file.Get("file_name").Str; !seen[name] {
			files = append(files, File{Name: cmp.Or(name, "file")})
		}
	}
	return files
}

// ExtractedFile is the text of a document, under a name that does not pass it off as the original.
func ExtractedFile(name, text string) File {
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
