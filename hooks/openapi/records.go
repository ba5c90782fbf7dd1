package openapi

import (
	"fmt"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/review"
	"github.com/chatkeep/chatkeep/app/webhook"
)

// record is the shape of a record of the collection with this name.
type record string

// writable is some of a collection's fields, which a request may set, and others that only requests have.
type writable struct {
	collection record
	// fields are names with spaces between them. As in an object, an optional one ends in "?".
	fields string
	more   object
}

// typeName turns tool_calls into ToolCall.
func (r record) typeName() (name string) {
	singular := strings.TrimSuffix(strings.Replace(string(r), "deliveries", "delivery", 1), "s")
	for word := range strings.SplitSeq(singular, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// details are what a collection cannot say: what its JSON fields hold, and which fields are computed.
func (r record) details() object {
	orNull := func(s shape) shape { return either{s, null} }
	switch r {
	case chat.Sessions:
		return object{
			"insights": orNull(insight.Insights{}), "expiresAt?": date(), "hit?": review.Hit{},
			"ownerName?": text, "thumbsUp?": integer, "thumbsDown?": integer,
		}
	case chat.Messages:
		return object{
			"sources": orNull([]chat.Source{}), "leftOut": orNull([]reply.Omission{}), "resumedAt": orNull([]int{}),
			"usage":     orNull(object{"inputTokens?": integer, "outputTokens?": integer}),
			"siblings?": list{text}, "feedback?": orNull(record(chat.FeedbackCollection)),
			"toolCalls?": list{record(chat.ToolCalls)},
		}
	case webhook.Deliveries:
		return object{"payload": webhook.Payload{}}
	default:
		return nil
	}
}

func (b *builder) recordShape(r record) shape {
	fields := object{"collectionId": text, "collectionName": text}
	for _, field := range b.fieldsOf(r) {
		name := field.GetName()
		if name == core.FieldNameEmail { // which not everyone sees
			name += "?"
		}
		if !field.GetHidden() {
			fields[name] = fieldShape(field)
		}
	}
	return named{r.typeName(), fields.with(r.details())}
}

func (b *builder) writableShape(w writable) shape {
	stored, fields := b.fieldsOf(w.collection), object{}
	for name := range strings.FieldsSeq(w.fields) {
		field := stored.GetByName(strings.TrimSuffix(name, "?"))
		if field == nil {
			b.fail(fmt.Errorf("%s has no field %s", w.collection, name))
			continue
		}
		fields[name] = fieldShape(field)
	}
	return fields.with(w.more)
}

func (b *builder) fieldsOf(r record) core.FieldsList {
	collection, err := b.app.FindCachedCollectionByNameOrId(string(r))
	if err != nil {
		b.fail(fmt.Errorf("find the collection %s: %w", r, err))
		return nil
	}
	return collection.Fields
}

func fieldShape(field core.Field) shape {
	var one shape = text
	switch field := field.(type) {
	case *core.BoolField:
		one = boolean
	case *core.NumberField:
		one = number
		if field.OnlyInt {
			one = integer
		}
	case *core.DateField, *core.AutodateField:
		one = date()
	case *core.JSONField, *core.GeoPointField:
		one = anything
	case *core.SelectField:
		one = oneOf(field.Values...)
		if !field.Required && !field.IsMultiple() {
			one = oneOf(append([]string{""}, field.Values...)...)
		}
	}
	if values, ok := field.(core.MultiValuer); ok && values.IsMultiple() {
		return list{one}
	}
	return one
}
