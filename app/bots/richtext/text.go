// Package richtext turns Markdown into styled runs of literal text, and cuts them
// into messages. Both messengers take styles apart from the text, so nothing that
// a model writes is ever parsed as markup by them.
package richtext

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// Style is a set of ways to show text.
type Style uint8

// The styles. Code and Pre never come with another style, or with a link.
const (
	Bold Style = 1 << iota
	Italic
	Strike
	Quote
	Code
	Pre
)

// Format is all that sets a span apart from its neighbours.
type Format struct {
	Style Style
	// URL is an http or https address.
	URL string
	// Language is that of a Pre block.
	Language string
}

// Span is a run of text in one format.
type Span struct {
	Format
	Text string
}

// Text is a sequence of spans, none of them empty.
type Text []Span

// String is the text without its formats.
func (t Text) String() string {
	var plain strings.Builder
	for _, span := range t {
		plain.WriteString(span.Text)
	}
	return plain.String()
}

// WithNote returns the text with a remark in italics below it.
func (t Text) WithNote(note string) Text {
	if note == "" {
		return t
	}
	if len(t) > 0 {
		t = append(slices.Clip(t), Span{Text: "\n\n"})
	}
	return append(t, Span{Format{Style: Italic}, breakMentions(note)})
}

// WithoutLinks returns the text with only the labels of its links.
func (t Text) WithoutLinks() Text {
	t = slices.Clone(t)
	for i := range t {
		t[i].URL = ""
	}
	return t
}

// Length counts UTF-16 units, which are never fewer than characters by any other count.
func Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// slice returns the text between two byte offsets.
func (t Text) slice(from, to int) (part Text) {
	for _, span := range t {
		if to <= 0 {
			break
		}
		if start, end := max(from, 0), min(to, len(span.Text)); start < end {
			part = append(part, Span{span.Format, span.Text[start:end]})
		}
		from, to = from-len(span.Text), to-len(span.Text)
	}
	return part
}

// drop returns the text without its first n bytes. It shortens a span in place, to copy nothing.
func (t Text) drop(n int) Text {
	for len(t) > 0 && n >= len(t[0].Text) {
		n, t = n-len(t[0].Text), t[1:]
	}
	if len(t) > 0 {
		t[0].Text = t[0].Text[n:]
	}
	return t
}
