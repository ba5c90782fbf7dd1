package format

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// The kinds of content that other apps' exports hold, and that an import does not keep. The report uses these words.
const (
	systemPrompts      = "system prompts"
	customInstructions = "custom instructions"
	memories           = "memories"
	toolCalls          = "tool calls"
	toolResults        = "tool results"
	codeRuns           = "code that was run, with its output"
	remarks            = "remarks that the model made between its steps"
	hiddenMessages     = "messages that their app hides"
	errorNotices       = "error notices"
	recordings         = "voice and video recordings"
	canvasEdits        = "partial edits of a canvas, and comments on it"
	unknownCitations   = "citations whose source is not in the export"
	widgets            = "widgets and embedded pages"
	surplusSources     = "sources past the limit for one reply"
	lostReasoning      = "reasoning that no reply follows"
	lostFiles          = "files of messages that are not shown"
	repeatedMessages   = "messages that have an earlier one's id"
	ratings            = "ratings"
	followUps          = "suggested follow-up questions"
	summaries          = "summaries of chats"
	customGPTs         = "the custom GPT of a chat"
	tags               = "tags"
	chatFiles          = "files that belong to a whole chat"
)

// otherContent names a kind of content that this importer does not know.
func otherContent(kind string) string { return fmt.Sprintf("content of the kind %.40q", kind) }

// leaveOut notes that the message had something that is not kept.
func (m *Message) leaveOut(kind string) { m.leftOut = append(m.leftOut, kind) }

// leaveOutAny is leaveOut if the value holds anything.
func (m *Message) leaveOutAny(kind string, value gjson.Result) {
	if holdsSomething(value) {
		m.leaveOut(kind)
	}
}

// count notes something of the chat that is not kept.
func (c *Chat) count(kind string, times int) {
	if times == 0 {
		return
	}
	if c.LeftOut == nil {
		c.LeftOut = map[string]int{}
	}
	c.LeftOut[kind] += times
}

// countAny counts the kind once if any of the values holds something.
func (c *Chat) countAny(kind string, values ...gjson.Result) {
	if slices.ContainsFunc(values, holdsSomething) {
		c.count(kind, 1)
		return
	}
}

// countNode counts what a node does not bring into the chat.
func (c *Chat) countNode(n node) {
	for _, kind := range n.leftOut {
		c.count(kind, 1)
	}
	if !n.hidden || isBlank(n.Content) {
		return
	}
	switch n.Role {
	case "system":
		c.count(systemPrompts, 1)
	case "tool":
		c.count(toolResults, 1)
	case "summary":
		c.count(summaries, 1)
	default:
		c.Strangers++
	}
}

// holdsSomething is false for null, false, blank text, and an empty list or object.
func holdsSomething(value gjson.Result) bool {
	if value.Type == gjson.JSON {
		return len(value.Raw) > 2 && !isBlank(value.Raw[1:len(value.Raw)-1])
	}
	return value.Type != gjson.False && !isBlank(value.String())
}
