package telegram

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// richReader writes a rich message as Markdown, and adds its media to content.
// A block or a span of a kind that is not known gives the texts in it.
type richReader struct{ content *bots.Content }

func (r richReader) blocks(blocks gjson.Result) string {
	var written []string
	for _, block := range blocks.Array() {
		written = append(written, r.block(block))
	}
	return joinFilled("\n\n", written...)
}

func (r richReader) block(block gjson.Result) string {
	addMedia(r.content, block)
	text := func(name string) string { return inline(block.Get(name)) }
	body := joinFilled("\n\n",
		text("summary"), text("text"), r.blocks(block.Get("blocks")), describe(block),
		text("buttons"), text("caption"), text("caption.credit"), text("credit"))
	switch block.Get("type").Str {
	case "heading":
		return strings.Repeat("#", min(max(int(block.Get("size").Int()), 1), 6)) + " " + body
	case "pre":
		return "```" + block.Get("language").Str + "\n" + body + "\n```"
	case "mathematical_expression":
		return "$$" + block.Get("expression").Str + "$$"
	case "divider":
		return "---"
	case "blockquote", "expandable_blockquote", "pullquote":
		return "> " + strings.ReplaceAll(body, "\n", "\n> ")
	case "list":
		return r.list(block.Get("items"))
	case "table":
		return joinFilled("\n\n", body, table(block.Get("cells")))
	default:
		return body
	}
}

func (r richReader) list(items gjson.Result) string {
	var lines []string
	for _, item := range items.Array() {
		marker := "- "
		switch {
		case item.Get("is_checked").Bool():
			marker = "- [x] "
		case item.Get("has_checkbox").Bool():
			marker = "- [ ] "
		case item.Get("value").Exists():
			marker = item.Get("value").String() + ". "
		}
		lines = append(lines, marker+strings.ReplaceAll(r.blocks(item.Get("blocks")), "\n", "\n   "))
	}
	return strings.Join(lines, "\n")
}

func table(rows gjson.Result) string {
	var lines []string
	for i, row := range rows.Array() {
		var cells []string
		for _, cell := range row.Array() {
			cells = append(cells, inline(cell))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		if i == 0 {
			lines = append(lines, strings.Repeat("|---", len(cells))+"|")
		}
	}
	return strings.Join(lines, "\n")
}

// inline writes rich text, which is a string, a list of rich texts, or an object around one.
func inline(node gjson.Result) string {
	if node.IsArray() {
		var text strings.Builder
		for _, item := range node.Array() {
			text.WriteString(inline(item))
		}
		return text.String()
	}
	if !node.IsObject() {
		return node.Str
	}
	text := inline(node.Get("text")) + inline(node.Get("button")) + node.Get("alternative_text").Str
	switch kind := node.Get("type").Str; {
	case node.Get("url").Str != "":
		return "[" + text + "](" + node.Get("url").Str + ")"
	case kind == "mathematical_expression":
		return `\(` + node.Get("expression").Str + `\)`
	case kind == "code":
		return "`" + text + "`"
	case kind == "strikethrough":
		return "~~" + text + "~~"
	default:
		return text
	}
}

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
