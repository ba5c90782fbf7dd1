package format

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
)

var (
	// Models write the marks around a citation as private-use characters, or spell out their escapes.
	libreChatCitations = regexp.MustCompile(
		` ?(?:\x{e200}|\\ue200)?(?:(?:\x{e202}|\\ue202)turn\d+[a-z]+\d+)+(?:\x{e201}|\\ue201)?`,
	)
	libreChatSource    = regexp.MustCompile(`turn\d+[a-z]+\d+`)
	libreChatHighlight = strings.NewReplacer(`\ue203`, "", `\ue204`, "")

	searchResultLists = map[string]string{
		"search": "organic",
		"news":   "topStories",
		"ref":    "references",
		"image":  "images",
		"video":  "videos",
	}
)

func isLibreChat(entry object) bool {
	return entry["conversationId"].Exists() && hasAny("messages", "messagesTree", "exportAt")(entry)
}

// nested is a message with its replies. gjson would read a chat again at each level.
type nested struct {
	Children []nested       `json:"children"`
	Message  jsontext.Value `json:",embed"`
}

func readLibreChat(entry object, _ *Assets) (draft, error) {
	var roots []nested
	if err := json.UnmarshalDecode(decoder(first(entry, "messagesTree", "messages").Raw), &roots); err != nil {
		return draft{}, errors.New("its messages are not a list of objects")
	}
	d := draft{Key: entry["conversationId"].String(), Title: entry["title"].String()}
	model := entry["options"].Get("model").Str

	d.countAny(systemPrompts, entry["options"].Get("promptPrefix"), entry["options"].Get("instructions"))
	d.countAny(tags, entry["tags"], entry["options"].Get("tags"))

	var read func(siblings []nested, parent string)
	read = func(siblings []nested, parent string) {
		for _, sibling := range siblings {
			m := libreChatMessage(gjson.ParseBytes(sibling.Message).Map())
			m.Parent, m.Model = cmp.Or(parent, m.Parent), cmp.Or(m.Model, model)
			d.add(turn(m))
			read(sibling.Children, keyOf(d.nodes, len(d.nodes)-1))
		}
	}
	read(roots, "")
	if branches := entry["branches"]; branches.Exists() && !branches.Bool() && len(roots) == len(d.nodes) {
		chain(d.nodes) // the file holds just the branch that was on screen
	}
	t := newTree(d.nodes)
	d.Head = t.nodes[t.lastLeaf()].Key
	return d, nil
}

func libreChatMessage(message object) Message {
	m := Message{
		Key:    message["messageId"].String(),
		Parent: message["parentMessageId"].String(),
		Role:   assistant,
		Model:  message["model"].Str,
		SentAt: moment(message["createdAt"]),
	}
	for _, file := range message["files"].Array() {
		name := cmp.Or(file.Get("filename").Str, "file")
		if text := file.Get("text").Str; text != "" {
			m.Files = append(m.Files, ExtractedFile(name, text))
		} else {
			m.Files = append(m.Files, linkedFile(name, file.Get("filepath").Str))
		}
	}
	var said, thought []string
	for _, value := range message["content"].Array() {
		part := value.Map()
		kind := part["type"].Str
		switch text := cmp.Or(part[kind].Str, part[kind].Get("value").Str); kind {
		case "text":
			said = append(said, text)
		case "think":
			thought = append(
				thought,
				strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, "<think>"), "</think>")),
			)
		case "image_url":
			m.Files = append(m.Files, linkedFile("image", cmp.Or(text, part[kind].Get("url").Str)))
		case "image_file":
			m.Files = append(m.Files, File{Name: cmp.Or(part[kind].Get("filename").Str, "image")})
		case "error":
			m.Status, m.Error = "failed", cmp.Or(text, part["text"].Str)
		case "tool_call":
			m.leaveOut(toolCalls)
		case "": // lists have gaps
		default:
			m.leaveOut(otherContent(kind))
		}
	}
	m.Content = cmp.Or(paragraphs(said...), message["text"].String())
	m.leaveOutAny(ratings, message["feedback"])
	if message["isCreatedByUser"].Bool() {
		m.Role = user
		return m
	}

	m.Reasoning, m.Content = splitThought(m.Content)
	m.Reasoning = paragraphs(append(thought, m.Reasoning)...)
	m.resolveLibreChatCitations(m.readLibreChatAttachments(message["attachments"]))
	switch {
	case message["error"].Bool():
		m.Status = "failed"
	case message["unfinished"].Bool():
		m.Status = cmp.Or(m.Status, "interrupted")
	case message["finish_reason"].Str == "length":
		m.FinishReason = "length"
	}
	return m
}

// readLibreChatAttachments adds the files that tools made. It returns what searches found, by its name in citations.
func (m *Message) readLibreChatAttachments(attachments gjson.Result) map[string]chat.Source {
	found := map[string]chat.Source{}
	for _, value := range attachments.Array() {
		attachment := value.Map()
		search, files := attachment["web_search"].Map(), attachment["file_search"].Map()
		for kind, list := range searchResultLists {
			for i, page := range search[list].Array() {
				name := fmt.Sprintf("turn%d%s%d", search["turn"].Int(), kind, i)
				found[name] = source(page.Get("title").Str, page.Get("link").Str, page.Get("snippet").Str)
			}
		}
		for i, file := range files["sources"].Array() {
			s := source(file.Get("fileName").Str, "", file.Get("content").Str)
			s.Page = int(file.Get("pages.0").Int())
			found[fmt.Sprintf("turn%dfile%d", files["turn"].Int(), i)] = s
		}
		if name := attachment["filename"].Str; name != "" {
			m.Files = append(m.Files, linkedFile(name, attachment["filepath"].Str))
		} else if len(attachment) > 0 {
			m.leaveOut(toolResults) // of a search, only what the reply cites is kept
		}
	}
	return found
}

func (m *Message) resolveLibreChatCitations(found map[string]chat.Source) {
	if !strings.Contains(m.Content, "\ue202") && !strings.Contains(m.Content, `\ue202turn`) {
		return
	}
	text := rewrite(m.Content, libreChatCitations, func(groups []string) string {
		var cited []chat.Source
		for _, name := range libreChatSource.FindAllString(groups[0], -1) {
			cited = append(cited, found[name])
		}
		return m.cite(cited...)
	})
	m.Content = strayMarks.Replace(libreChatHighlight.Replace(text))
}
