package format

import (
	"cmp"
	"errors"
	"html"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

const openWebUI = "Open WebUI"

var (
	// The block of a reply that was stopped may be left open.
	openWebUIDetails = regexp.MustCompile(
		`(?s)<details\b[^>]*?\btype="(reasoning|tool_calls|code_interpreter)"(?:"[^"]*"|[^">])*>` +
			`\s*(?:<summary>[^<]*</summary>)?(.*?)(?:</details>|$)\n?`,
	)
	// An upload's address is a route of the API, or just its id.
	openWebUIFileURL = regexp.MustCompile(`^(?:[^?#]{0,300}/api/v1/files/)?([\w-]{1,100})(?:/content\b|$)`)
	quoteMarks       = regexp.MustCompile(`(?m)^> ?`)
)

func isOpenWebUI(entry object) bool {
	return entry["history"].Get("messages").Exists() || entry["chat"].IsObject() ||
		(entry["chat"].Exists() && entry["user_id"].Exists()) ||
		(entry["models"].IsArray() && entry["messages"].IsArray())
}

// OpenWebUIOwner returns the id of the user whose chat an entry is, or "" if it names none. isOther
// means that the entry is another app's.
func OpenWebUIOwner(entry string) (owner string, isOther bool) {
	fields := gjson.Parse(entry).Map()
	for _, app := range apps {
		if app.has(fields) && app.name != openWebUI {
			return "", true
		}
	}
	if owner := fields["user_id"].Str; isOpenWebUI(fields) && !strings.HasPrefix(owner, "shared-") {
		return strings.Clone(owner), false
	}
	return "", false
}

// ReadOpenWebUIRow reads a row of Open WebUI's table of chats, which has the members of an export's
// entry. upload returns a file by its id, with no Open if it is not to be had.
func ReadOpenWebUIRow(row map[string]gjson.Result, upload func(id string) File) (Chat, error) {
	if err := checkSyntax(cmp.Or(row["chat"].Raw, "null")); err != nil {
		return Chat{}, err
	}
	d, err := readOpenWebUIChat(row, upload)
	if err != nil {
		return Chat{}, err
	}
	return d.finish(openWebUI)
}

func readOpenWebUI(entry object, _ *Assets) (draft, error) {
	return readOpenWebUIChat(entry, func(string) File { return File{} }) // an export holds no uploads
}

func readOpenWebUIChat(entry object, upload func(id string) File) (draft, error) {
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
		Folder:   Folder{Key: entry["folder_id"].Str},
		Head:     history["currentId"].String(),
	}
	if history["messages"].Type != gjson.JSON && !chat["messages"].IsArray() {
		return draft{}, errors.New("its messages are missing: it has no history.messages")
	}
	model := chat["models"].Get("0").Str
	read := func(messages gjson.Result) {
		for key, message := range messages.ForEach {
			m := openWebUIMessage(message.Map(), upload)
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
	d.countAny(systemPrompts, chat["params"].Get("system"), chat["system"])
	d.countAny(tags, entry["meta"].Get("tags"), chat["tags"])
	d.count(chatFiles, countUnattached(chat["files"], d.nodes))
	return d, nil
}

// openWebUIFile prefers the file itself to the text that was taken from it.
func openWebUIFile(file object, upload func(id string) File) File {
	url := file["url"].Str
	id := cmp.Or(file["id"].Str, file["file"].Get("id").Str)
	if match := openWebUIFileURL.FindStringSubmatch(url); match != nil {
		id = cmp.Or(id, match[1])
	}
	if id != "" {
		if stored := upload(id); stored.Open != nil {
			return stored
		}
	}
	name := cmp.Or(file["name"].Str, file["type"].Str, "file")
	if text := file["file"].Get("data.content").Str; text != "" {
		return ExtractedFile(name, text)
	}
	return linkedFile(name, url)
}

func openWebUIMessage(message object, upload func(id string) File) Message {
	m := Message{
		Key:     message["id"].String(),
		Parent:  message["parentId"].String(),
		Role:    message["role"].Str,
		Content: message["content"].Str,
		Model:   message["model"].Str,
		SentAt:  moment(message["timestamp"]),
	}
	for _, file := range message["files"].Array() {
		m.Files = append(m.Files, openWebUIFile(file.Map(), upload))
	}
	if parts := message["content"]; parts.IsArray() {
		var said []string
		for _, part := range parts.Array() {
			said = append(said, cmp.Or(part.Str, part.Get("text").Str))
			if url := part.Get("image_url.url"); url.Exists() {
				m.Files = append(m.Files, linkedFile("image", url.Str))
			} else if part.IsObject() && !part.Get("text").Exists() {
				m.leaveOut(otherContent(part.Get("type").Str))
			}
		}
		m.Content = paragraphs(said...)
	}
	if m.Role != assistant {
		return m
	}

	m.Content, m.Reasoning = m.openWebUIReply(m.Content, message["output"])
	// The answers of several models can be merged into one, which is stored with one of them.
	merged, thought := m.openWebUIReply(message["merged"].Get("content").Str, gjson.Result{})
	if merged != "" && m.Content != "" {
		merged = paragraphs("---", heading("Merged answer"), merged)
	}
	m.Content, m.Reasoning = paragraphs(m.Content, merged), paragraphs(m.Reasoning, thought)
	m.readOpenWebUISources(first(message, "sources", "citations"))
	m.leaveOutAny(ratings, message["annotation"].Get("rating"))
	m.leaveOutAny(codeRuns, message["code_executions"])
	m.leaveOutAny(followUps, message["followUps"])
	m.leaveOutAny(widgets, message["embeds"])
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
func (m *Message) openWebUIReply(content string, output gjson.Result) (said, thought string) {
	thought, said = splitThought(content)
	if strings.Contains(said, "<details") {
		thoughts := []string{thought}
		said = strings.TrimSpace(rewrite(said, openWebUIDetails, func(groups []string) string {
			switch groups[1] {
			case "reasoning":
				quoted := html.UnescapeString(groups[2])
				thoughts = append(thoughts, strings.TrimSpace(quoteMarks.ReplaceAllString(quoted, "")))
			case "tool_calls":
				m.leaveOut(toolCalls)
			default:
				m.leaveOut(codeRuns)
			}
			return ""
		}))
		thought = paragraphs(thoughts...)
	}

	items := map[string][]string{}
	for _, item := range output.Array() {
		kind := item.Get("type").Str
		switch {
		case kind == "message" || kind == "reasoning":
			text := cmp.Or(texts(item.Get("content"), "text"), texts(item.Get("summary"), "text"))
			items[kind] = append(items[kind], text)
		case strings.HasSuffix(kind, "_call"):
			m.leaveOut(toolCalls)
		case strings.HasSuffix(kind, "_output"):
			m.leaveOut(toolResults)
		default:
			m.leaveOut(otherContent(kind))
		}
	}
	return cmp.Or(paragraphs(said), paragraphs(items["message"]...)), cmp.Or(paragraphs(items["reasoning"]...), thought)
}

// readOpenWebUISources keeps Open WebUI's numbers: each page or file takes the next one at its first passage.
func (m *Message) readOpenWebUISources(searches gjson.Result) {
	positions := map[string]int{}
	for _, search := range searches.Array() {
		origin := search.Get("source").Map()
		passages, facts := search.Get("document").Array(), search.Get("metadata").Array()
		for i := range max(len(passages), len(facts), min(len(origin), 1)) {
			about, passage := nth(facts, i).Map(), nth(passages, i).Str
			id := cmp.Or(about["source"].Str, first(origin, "id", "name", "url").Str)
			at, known := positions[id]
			switch {
			case known:
				s := &m.Sources[at]
				s.Text = source("", "", paragraphs(s.Text, passage)).Text
			case len(m.Sources) == maxSources:
				m.leaveOut(surplusSources)
			default:
				title := cmp.Or(first(about, "title", "name").Str, hostOf(id), origin["name"].Str, id)
				s := source(title, id, passage)
				s.URL = cmp.Or(s.URL, source("", origin["url"].Str, "").URL)
				if page := about["page"]; page.Type == gjson.Number { // counted from 0
					s.Page = int(page.Int()) + 1
				}
				positions[id], m.Sources = len(m.Sources), append(m.Sources, s)
			}
		}
	}
}

func nth(list []gjson.Result, n int) gjson.Result {
	if n < len(list) {
		return list[n]
	}
	return gjson.Result{}
}

// countUnattached counts those of a chat's files that none of its messages has.
func countUnattached(files gjson.Result, nodes []node) (count int) {
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	attached := map[string]bool{}
	for _, n := range nodes {
		for _, file := range n.Files {
			attached[stem(file.Name)] = true // the text of a document has another extension
		}
	}
	for _, file := range files.Array() {
		if !attached[stem(file.Get("name").Str)] {
			count++
		}
	}
	return count
}
