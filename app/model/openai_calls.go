package model

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// chatVerbatim is what servers of Chat Completions want back with a step.
type chatVerbatim struct {
	// Message has fields of the assistant's message: DeepSeek's reasoning_content, OpenRouter's reasoning_details.
	Message object `json:"message,omitempty"`
	// Calls has the extra_content of calls by their position, in which Gemini signs its thoughts.
	Calls map[int]jsontext.Value `json:"calls,omitempty"`
}

func (r *chatReader) verbatim() any {
	return chatVerbatim{Message: r.kept.fields(), Calls: r.calls.extras}
}

// chatCalls puts tool calls together from their pieces.
type chatCalls struct {
	byIndex map[int64]*partialCall
	extras  map[int]jsontext.Value
}

func (k *chatCalls) read(c *call, pieces gjson.Result) {
	if k.byIndex == nil {
		k.byIndex, k.extras = map[int64]*partialCall{}, map[int]jsontext.Value{}
	}
	for _, piece := range pieces.Array() {
		index, id := piece.Get("index"), piece.Get("id").String()
		name, arguments := piece.Get("function.name").Str, piece.Get("function.arguments")
		partial := k.byIndex[index.Int()]
		hasID := func(other *partialCall) bool { return id != "" && other.id == id }
		if i := slices.IndexFunc(c.calls, hasID); i >= 0 && !index.Exists() {
			partial = c.calls[i]
		}
		if partial == nil || partial.isFollowedBy(id, name, arguments) {
			partial = c.startCall(id, name)
		} else if partial.name != name && len(partial.name) < maxNameBytes {
			partial.name += name
		}
		if c.isCutOff {
			return
		}
		k.byIndex[index.Int()] = partial
		partial.id = cmp.Or(partial.id, id)
		if partial.arguments.String() == "{}" && arguments.String() != "" { // it only stood in for them
			partial.arguments.Reset()
		}
		c.addArguments(partial, arguments)
		if extra := piece.Get("extra_content"); extra.IsObject() {
			k.extras[slices.Index(c.calls, partial)] = jsontext.Value(extra.Raw)
		}
	}
}

// maxNameBytes ends a name that a server sends in pieces.
const maxNameBytes = 200

// isFollowedBy reports whether a piece starts another call, since Gemini and others give all calls the same index.
func (p *partialCall) isFollowedBy(id, name string, arguments gjson.Result) bool {
	if name == "" {
		return false
	}
	if id != "" && p.id != "" {
		return id != p.id
	}
	return strings.HasPrefix(arguments.String(), "{") && strings.HasSuffix(p.arguments.String(), "}")
}

// chatThoughts collects a step's reasoning in the fields that it came in.
type chatThoughts struct {
	field     string
	reasoning fragment
	details   []*reasoningDetail
	extra     jsontext.Value
}

// reasoningDetail is an item of OpenRouter's reasoning_details, whose text comes in pieces.
type reasoningDetail struct {
	fields object
	text   fragment
}

// textFields name the field that grows in each type of detail.
var textFields = map[any]string{"reasoning.text": "text", "reasoning.summary": "summary"}

func (t *chatThoughts) addReasoning(c *call, field string, piece fragment) {
	if c.offersTools && len(piece) > 0 {
		t.field, t.reasoning = field, append(t.reasoning, piece...)
	}
}

func (t *chatThoughts) addExtra(c *call, extra gjson.Result) {
	if strings.Contains(extra.Raw, "signature") {
		t.extra = jsontext.Value(extra.Raw)
		c.worked()
	}
}

func (t *chatThoughts) addDetails(c *call, details gjson.Result) {
	for _, piece := range details.Array() {
		c.worked()
		if !c.offersTools || !piece.IsObject() {
			continue
		}
		kind := piece.Get("type").Str
		if len(t.details) == 0 || !t.details[len(t.details)-1].goesOnIn(piece) {
			t.details = append(t.details, &reasoningDetail{fields: object{"type": kind}})
		}
		detail := t.details[len(t.details)-1]
		for field, value := range piece.ForEach {
			switch {
			case field.Str == textFields[kind]:
				detail.text = append(detail.text, fragmentOf(value)...)
			case field.Str != "type" && value.String() != "":
				detail.fields[field.Str] = jsontext.Value(value.Raw)
			}
		}
	}
}

// goesOnIn reports whether a piece belongs to this detail. A signature ends one.
func (d *reasoningDetail) goesOnIn(piece gjson.Result) bool {
	kind := piece.Get("type").Str
	index, _ := d.fields["index"].(jsontext.Value)
	isSame := d.fields["type"] == kind && string(index) == piece.Get("index").Raw
	return isSame && textFields[kind] != "" && d.fields["signature"] == nil
}

func (t *chatThoughts) fields() object {
	fields := object{}
	if t.extra != nil {
		fields["extra_content"] = t.extra
	}
	var details []object
	for _, detail := range t.details {
		if field := textFields[detail.fields["type"]]; field != "" {
			detail.fields[field] = detail.text.decode()
		}
		details = append(details, detail.fields)
	}
	if len(details) > 0 {
		fields["reasoning_details"] = details
	} else if t.field != "" {
		fields[t.field] = t.reasoning.decode()
	}
	return fields
}
