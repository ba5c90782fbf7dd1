package model

import (
	"slices"
	"strings"
	"unicode"
)

// A conversation is a request's messages in a shape that the provider takes.
type conversation struct {
	turns []Message
	// prefill says that the last turn is to be carried on.
	prefill bool
	// withheld is white space cut from the end of the prefill. The caller has it
	// already, so it is dropped if the model writes it again.
	withheld string
}

// arrange leaves out empty messages, which providers refuse, and earlier thoughts. It joins
// neighbours from one speaker where they would be refused too.
func (d dialect) arrange(messages []Message) conversation {
	var c conversation
	for i, m := range messages {
		switch {
		case m.Role != Assistant:
		case i == len(messages)-1 && !m.hasCalls():
			kept := strings.TrimRightFunc(m.Text, unicode.IsSpace)
			c.prefill = kept != ""
			if d.prefillTrimmed || !c.prefill {
				m.Text, c.withheld = kept, m.Text[len(kept):]
			}
		default:
			_, m.Text = CutThought(m.Text)
		}
		if isBlank(m.Text) && len(m.Images) == 0 && !m.hasCalls() {
			continue
		}
		if last := len(c.turns) - 1; last >= 0 && d.joins(c.turns[last], m) {
			m.Text = c.turns[last].Text + "\n\n" + m.Text
			m.Images = slices.Concat(c.turns[last].Images, m.Images)
			c.turns = c.turns[:last]
		}
		c.turns = append(c.turns, m)
	}
	// A program's history may open with a greeting, or be instructions alone.
	if (d.userFirst || d.alternate) && (len(c.turns) == 0 || c.turns[0].Role != User) {
		c.turns = slices.Insert(c.turns, 0, Message{Role: User, Text: "[no message]"})
	}
	return c
}

func (d dialect) joins(first, second Message) bool {
	return first.Role == second.Role && !first.hasCalls() && (first.Role == Assistant || d.alternate)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
