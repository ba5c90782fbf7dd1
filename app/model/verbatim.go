package model

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
)

// newVerbatim keeps what a reader has collected. Without it, the provider is sent the calls alone.
func newVerbatim(origin string, collected any) Verbatim {
	data, _ := json.Marshal(collected, lenient, json.Deterministic(true)) // it was read from JSON
	return Verbatim{Origin: origin, Data: data}
}

// decode leaves value as it is if there is nothing that it can read.
func (v Verbatim) decode(value any) { _ = json.Unmarshal(v.Data, value, lenient) }

// A layout is a step's output in its order, which Anthropic and OpenAI want back unchanged. The text and
// the calls are stored by the caller, so a slot stands for them. Any other item is as it came.
type layout []jsontext.Value

// maxLayoutItems is far more than an answer has, even with a block of text for each citation.
const maxLayoutItems = 4096

var (
	textSlot = jsontext.Value(`"text"`)
	callSlot = jsontext.Value(`"call"`)
)

// fill puts a step's text and calls in their slots. The text is one item or none, and may have begun in
// an earlier try, so it goes before the first call at the latest. Calls without a slot come last.
func (l layout) fill(text, calls []any) (items []any) {
	for _, item := range l {
		if item.Kind() != '"' {
			items = append(items, item)
			continue
		}
		items, text = append(items, text...), nil
		if slices.Equal(item, callSlot) && len(calls) > 0 {
			items, calls = append(items, calls[0]), calls[1:]
		}
	}
	return slices.Concat(items, text, calls)
}
