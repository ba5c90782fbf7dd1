package model

import (
	"strings"
	"unicode/utf8"
)

// maxUndecidedBytes is more than any thought that comes before the rest of a prefilled answer.
const maxUndecidedBytes = 1 << 20

// An output turns the strings of a stream into deltas: whole characters, with
// reasoning apart from text, and nothing that the caller already has.
type output struct {
	emit            func(Delta)
	text, reasoning joiner
	thoughts        thoughtSplitter
	withheld        string // see conversation

	// A reasoning parser that has seen no end of a thought files the rest of a prefilled answer as
	// reasoning. vLLM is known to. With any other server it shows only by whether text follows.
	reasoningIs reasoningKind
	undecided   strings.Builder
}

type reasoningKind int

const (
	realReasoning reasoningKind = iota
	misfiledText
	notYetKnown
)

// write reports whether the reply has grown.
func (o *output) write(text, reasoning fragment) bool {
	return o.pass(o.text.join(text), o.reasoning.join(reasoning))
}

func (o *output) pass(text, reasoning string) bool {
	if o.reasoningIs == notYetKnown {
		o.undecided.WriteString(reasoning)
		switch {
		case text != "":
			o.reasoningIs = realReasoning
		case o.undecided.Len() > maxUndecidedBytes:
			o.reasoningIs = misfiledText
		default:
			return reasoning != ""
		}
		reasoning = o.undecided.String()
	}
	if o.reasoningIs == misfiledText {
		text, reasoning = reasoning+text, ""
	}
	d := o.thoughts.split(text)
	d.Reasoning = reasoning + d.Reasoning
	return o.send(d)
}

// flush releases what was held back, once no more can come. A broken call is not
// flushed: the next attempt writes that part again, and whole.
func (o *output) flush(calledTools bool) {
	o.pass(o.text.flush(), o.reasoning.flush())
	if o.reasoningIs == notYetKnown {
		o.reasoningIs = misfiledText
		if calledTools {
			o.reasoningIs = realReasoning
		}
		o.pass("", o.undecided.String())
	}
	o.send(o.thoughts.flush())
}

func (o *output) send(d Delta) bool {
	for o.withheld != "" && d.Text != "" {
		_, size := utf8.DecodeRuneInString(o.withheld)
		rest, repeated := strings.CutPrefix(d.Text, o.withheld[:size])
		d.Text, o.withheld = rest, o.withheld[size:]
		if !repeated {
			o.withheld = ""
		}
	}
	if d.Text == "" && d.Reasoning == "" {
		return false
	}
	o.emit(d)
	return true
}
