package format

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/lazy"
)

var (
	labelEscaper   = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "*", `\*`, "<", `\<`, "`", "\\`", "\n", " ")
	addressEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
	backticks      = lazy.Regexp("```+")
	openingThought = lazy.Regexp(`(?s)^\s*(?:<think>(.*?)</think>|:::thinking\s(.*?):::)\s*`)
)

// link is a Markdown link to a web page, or the label alone for any other address.
func link(label, address string) string {
	page, err := url.Parse(address)
	if err != nil || (page.Scheme != "http" && page.Scheme != "https") {
		return labelEscaper.Replace(label)
	}
	label = cmp.Or(strings.TrimSpace(label), hostOf(address))
	return "[" + labelEscaper.Replace(label) + "](" + addressEscaper.Replace(page.String()) + ")"
}

func hostOf(address string) string {
	page, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(page.Host, "www.")
}

// rewrite replaces each match of pattern by what fn makes of its groups. It leaves
// the text of a crafted chat as it is once that would grow without measure.
func rewrite(text string, pattern *regexp.Regexp, fn func(groups []string) string) string {
	room := 8*len(text) + 16<<10
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if room < 0 {
			return match
		}
		replacement := fn(pattern.FindStringSubmatch(match))
		room -= len(replacement)
		return replacement
	})
}

// document shows something that the model wrote beside the chat, under its title.
func document(title, language, text string) string {
	if isBlank(text) {
		return ""
	}
	fence := "```"
	for _, run := range backticks().FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return paragraphs(heading(title), fence+language+"\n"+strings.Trim(text, "\n")+"\n"+fence)
}

func heading(title string) string {
	if isBlank(title) {
		return ""
	}
	return "**" + labelEscaper.Replace(strings.TrimSpace(title)) + "**"
}

// splitThought takes off the reasoning that older versions kept at the start of a reply.
func splitThought(text string) (thought, rest string) {
	groups := openingThought().FindStringSubmatch(text)
	if groups == nil {
		return "", text
	}
	return strings.TrimSpace(groups[1] + groups[2]), text[len(groups[0]):]
}
