package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// contentOf reads a message.
func contentOf(message gjson.Result) (c bots.Content) {
	c.Text = withBlocks(plain(message.Get("text").Str), message.Get("blocks"))
	addFiles(&c, message.Get("files"))
	for _, attachment := range message.Get("attachments").Array() {
		addAttachment(&c, attachment)
	}
	return c
}

// withBlocks adds what the blocks hold beyond the text. Slack makes the text from the
// rich_text that a person types, but not from a table or from an app's layout.
func withBlocks(text string, blocks gjson.Result) string {
	lines := []string{text}
	for _, block := range blocks.Array() {
		written := strings.TrimSpace(blockText(block))
		isTyped := text != "" && block.Get("type").Str == "rich_text"
		if !isTyped && !strings.Contains(text, written) {
			lines = append(lines, written)
		}
	}
	return joinLines(lines...)
}

// addAttachment reads a forwarded message, a link's preview, a pasted table or an app's card.
func addAttachment(c *bots.Content, attachment gjson.Result) {
	field := func(name string) string { return plain(attachment.Get(name).Str) }
	text := withBlocks(field("text"), attachment.Get("blocks"))
	text = withBlocks(text, attachment.Get("message_blocks.#.message.blocks|@flatten"))
	lines := []string{field("pretext"), link(field("title"), field("title_link")), text}
	for _, pair := range attachment.Get("fields").Array() {
		lines = append(lines, plain(pair.Get("title").Str+": "+pair.Get("value").Str))
	}
	lines = append(lines, field("image_url"))

	quoted := bots.Content{Text: cmp.Or(joinLines(lines...), field("fallback"))}
	addFiles(&quoted, attachment.Get("files"))
	for _, inner := range attachment.Get("attachments").Array() {
		addAttachment(&quoted, inner)
	}
	heading := "Attached"
	if attachment.Get("is_share").Bool() || attachment.Get("is_msg_unfurl").Bool() {
		heading = "Forwarded"
	}
	if author := cmp.Or(field("author_name"), field("service_name")); author != "" {
		heading += " from " + author
	}
	c.AddQuoted(bots.Quote{Heading: heading}, quoted)
}

func addFiles(c *bots.Content, files gjson.Result) {
	for _, file := range files.Array() {
		field := func(name string) string { return file.Get(name).Str }
		name := cmp.Or(field("name"), field("title"), "file")
		switch kind, _, _ := strings.Cut(field("mimetype"), "/"); {
		case file.Get("is_external").Bool():
			address := cmp.Or(field("external_url"), field("url_private"))
			c.Unreadable = append(c.Unreadable, "“"+name+"” (it is kept outside Slack, at "+address+")")
		case kind == "audio":
			c.Unreadable = append(c.Unreadable, "a voice message or other audio")
		case kind == "video":
			c.Unreadable = append(c.Unreadable, "a video")
		default:
			c.Files = append(c.Files, bots.File{
				ID: field("id"), URL: cmp.Or(field("url_private_download"), field("url_private")),
				Name: name, Size: file.Get("size").Int(),
			})
		}
	}
}

// blockText writes a block, or any element of one, as Markdown. One of a kind that
// is not known gives the texts in it.
func blockText(node gjson.Result) string {
	field := func(name string) string { return node.Get(name).Str }
	elements := node.Get("elements")
	switch field("type") {
	case "text", "raw_text", "plain_text", "markdown":
		return field("text")
	case "mrkdwn":
		return plain(field("text"))
	case "link":
		return link(field("text"), field("url"))
	case "emoji":
		return ":" + field("name") + ":"
	case "user", "usergroup", "broadcast":
		return "@" + field("user_id") + field("usergroup_id") + field("range")
	case "channel":
		return "#" + field("channel_id")
	case "image":
		return link(cmp.Or(field("alt_text"), "image"), field("image_url"))
	case "rich_text_section":
		return joinBlocks(elements, "")
	case "rich_text_quote":
		return "> " + joinBlocks(elements, "")
	case "rich_text_preformatted":
		return "```\n" + joinBlocks(elements, "") + "\n```"
	case "rich_text_list":
		return "- " + joinBlocks(elements, "\n- ")
	case "table":
		var rows []string
		for _, row := range node.Get("rows").Array() {
			rows = append(rows, "| "+joinBlocks(row, " | ")+" |")
		}
		return joinLines(rows...)
	}
	if !node.IsObject() {
		return node.String()
	}
	parts := []string{blockText(node.Get("title")), blockText(node.Get("text")), field("fallback")}
	return joinLines(append(parts, joinBlocks(node.Get("fields"), "\n"), joinBlocks(elements, "\n"))...)
}

func joinBlocks(nodes gjson.Result, separator string) string {
	var texts []string
	for _, node := range nodes.Array() {
		texts = append(texts, blockText(node))
	}
	return strings.Join(texts, separator)
}

func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func link(label, address string) string {
	if label == "" || address == "" || label == address {
		return cmp.Or(address, label)
	}
	return "[" + label + "](" + address + ")"
}

var (
	bracketed = regexp.MustCompile(`<[^<>]*>`)
	unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// plain undoes what Slack has done to the text that a person typed.
func plain(text string) string {
	return unescaper.Replace(bracketed.ReplaceAllStringFunc(text, func(markup string) string {
		target, label, _ := strings.Cut(markup[1:len(markup)-1], "|")
		_, address, _ := strings.Cut(target, ":")
		switch {
		case strings.HasPrefix(target, "!"):
			return cmp.Or(label, "@"+target[1:])
		case label == "":
			return target
		case strings.HasPrefix(target, "#"), strings.HasPrefix(target, "@"):
			return target[:1] + label
		// Slack has made a link of a bare name or address.
		case label == target, label == strings.TrimPrefix(address, "//"):
			return label
		default:
			return link(label, target)
		}
	}))
}
