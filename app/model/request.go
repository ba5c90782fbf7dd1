package model

import (
	"slices"
	"strings"
	"unicode"
)

// object is a JSON object in a request.
type object = map[string]any

// A conversation is a request's messages in a shape that the provider takes.
type conversation struct {
	turns []Message
	// prefill says that the last turn is to be carried on.
	prefill bool
	// withheld is white space cut from the end of the prefill. The caller has it
	// already, so it is dropped if the model writes it again.
	withheld string
}

// arrange leaves out blank messages, which providers refuse, and joins
// neighbours from one speaker where they would be refused too.
func (d dialect) arrange(messages []Message) conversation {
	var c conversation
	for i, m := range messages {
		if i == len(messages)-1 && m.Role == Assistant {
			kept := strings.TrimRightFunc(m.Text, unicode.IsSpace)
			c.prefill = kept != ""
			if d.prefillTrimmed || !c.prefill {
				m.Text, c.withheld = kept, m.Text[len(kept):]
			}
		}
		if isBlank(m.Text) && len(m.Images) == 0 {
			continue
		}
		if n := len(c.turns); n > 0 && c.turns[n-1].Role == m.Role && (m.Role == Assistant || d.alternate) {
			last := &c.turns[n-1]
			last.Text += "\n\n" + m.Text
			last.Images = slices.Concat(last.Images, m.Images)
			continue
		}
		c.turns = append(c.turns, m)
	}
	return c
}

// applyOptions lays an agent's options over a request body, except for the
// fields that make it this call.
func (d dialect) applyOptions(body, options object) {
	for name, value := range options {
		switch {
		case name == "model", name == "messages", name == "stream", name == "n":
		case d.noSampling && (name == "temperature" || name == "top_p" || name == "top_k"):
		case value == nil:
			delete(body, name)
		default:
			body[name] = value
		}
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
