package format

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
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

func readLibreChat(chat object, _ *Assets) (draft, error) {
	var roots []nested
	if err := json.UnmarshalDecode(decoder(first(chat, "messagesTree", "messages").Raw), &roots); err != nil {
		return draft{}, errors.New("its messages are not a list of objects")
	}
	d := draft{Key: chat["conversationId"].String(), Title: chat["title"].String()}
	model := chat["options"].Get("model").Str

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
	if branches := chat["branches"]; branches.Exists() && !branches.Bool() && len(roots) == len(d.nodes) {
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
			m.Files = append(m.Files, extractedFile(name, text))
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
		}
	}
	m.Content = cmp.Or(paragraphs(said...), message["text"].String())
	if message["isCreatedByUser"].Bool() {
		m.Role = user
		return m
	}

	m.Reasoning, m.Content = splitThought(m.Content)
	m.Reasoning = paragraphs(append(thought, m.Reasoning)...)
	m.Content = resolveLibreChatCitations(m.Content, message["attachments"])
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

func resolveLibreChatCitations(text string, attachments gjson.Result) string {
	if !strings.Contains(text, "\ue202") && !strings.Contains(text, `\ue202turn`) {
		return text
	}
	pages := map[string]string{}
	for _, attachment := range attachments.Array() {
		search := attachment.Get("web_search").Map()
		for kind, list := range searchResultLists {
			for i, page := range search[list].ForEach {
				pages["turn"+cmp.Or(search["turn"].String(), "0")+kind+i.String()] = link(
					page.Get("title").Str,
					page.Get("link").Str,
				)
			}
		}
	}
	text = rewrite(text, libreChatCitations, func(groups []string) string {
		var links []string
		for _, source := range libreChatSource.FindAllString(groups[0], -1) {
			links = append(links, pages[source])
		}
		return citation(links...)
	})
	return strayMarks.Replace(libreChatHighlight.Replace(text))
}
