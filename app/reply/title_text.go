package reply

import (
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/lazy"
)

const (
	// maxTitleLength tells a title from a model's attempt to answer the chat.
	maxTitleLength = 80
	// maxTitleAnswer bounds the work of bareTitle, which takes off one mark at a time.
	maxTitleAnswer = 1000
)

// titleDecoration matches what a model puts around a title, which is the group. Marks
// count only as a pair around all of it, since "C#" and ".NET" are words.
var titleDecoration = lazy.Regexp(
	`^(?:(?:#+|[->*]|1\.) (.*?)(?: #+)?|(?i:\**title:(?:\*\*)? )(.*)|\*+([^*]*)\*+|` +
		`["“„]([^"“”]*)["”“]|'([^']*)'|[«「《]([^«「《]*)[»」》]|\{ ?"title": ?"([^"]*)" ?\}|(.*)[.。])$`,
)

// titleMarkup matches Markdown and HTML within a title, around words that are the group. It
// spares what is likelier to be meant as it stands, such as "2*3*4", "__init__" and "<div>".
var titleMarkup = lazy.Regexp(strings.Join([]string{
	`\*\*(\S.*?)\*\*`, `\B\*(\w[^*]*)\*\B`, `\b_([^_]+)_\b`, `\b__(\w+ [^_]+)__\b`, `~~(.+?)~~`,
	"`+([^`]+)`+", `!?\[([^\]]*)\]\(\S*\)`, `<\w+(?: [^<>]*)?>([^<>]*)</\w+>`,
}, "|"))

// titleIn returns the title in a model's answer, or "" if that is none.
func titleIn(answer string) string {
	if len(answer) > maxTitleAnswer {
		return ""
	}
	title := bareTitle(answer)
	if utf8.RuneCountInString(title) > maxTitleLength {
		return ""
	}
	return title
}

// bareTitle returns the title in a model's answer as one line of plain text.
func bareTitle(answer string) string {
	title := strings.Join(strings.Fields(titleLine(answer)), " ")
	bare := titleDecoration().ReplaceAllString(title, "$1$2$3$4$5$6$7$8")
	bare = titleMarkup().ReplaceAllString(bare, "$1$2$3$4$5$6$7$8")
	if bare != title {
		return bareTitle(bare)
	}
	return title
}

// titleLine passes over a code fence and a line that announces the title. What follows the title explains it.
func titleLine(answer string) string {
	first, rest, hasMore := strings.Cut(strings.TrimSpace(answer), "\n")
	announces := strings.HasSuffix(strings.TrimRight(first, "* \r"), ":")
	if hasMore && (announces || strings.HasPrefix(first, "```")) {
		return titleLine(rest)
	}
	return first
}
