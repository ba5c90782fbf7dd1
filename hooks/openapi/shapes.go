package openapi

import (
	"maps"
	"slices"
	"strings"
)

// shape describes a JSON value. It is one of this file's types, a record, or any Go value, which stands for its type.
type shape = any

// object gives the shapes of an object's fields. The name of an optional one ends in "?".
type object map[string]shape

// list is an array of one shape.
type list struct{ of shape }

// either is any one of several shapes.
type either []shape

// named is a shape that has a place among the document's components.
type named struct {
	name  string
	shape shape
}

// noted is a shape with one more keyword of JSON Schema.
type noted struct {
	shape   shape
	keyword string
	value   any
}

// primitive is one of JSON Schema's types, or empty for any value.
type primitive string

const (
	text      primitive = "string"
	integer   primitive = "integer"
	number    primitive = "number"
	boolean   primitive = "boolean"
	null      primitive = "null"
	anyObject primitive = "object"
	anything  primitive = ""
)

// Media types.
const (
	asJSON   = "application/json"
	asForm   = "multipart/form-data"
	asEvents = "text/event-stream"
)

func about(s shape, description string) shape { return noted{s, "description", description} }
func oneOf(words ...string) shape             { return noted{text, "enum", words} }
func count() shape                            { return noted{integer, "minimum", 0} }
func address() shape                          { return noted{text, "format", "uri"} }
func file() shape                             { return noted{text, "format", "binary"} }
func items(of shape) shape                    { return object{"items": list{of}} }

func between(lowest, highest int) shape {
	return noted{noted{number, "minimum", lowest}, "maximum", highest}
}

// typed is an object that its field "type" tells from others.
func typed(name string, fields object) shape { return fields.with(object{"type": oneOf(name)}) }

// events is the shape of each event of a stream. description says what its data holds.
func events(description string) shape {
	return object{"data": about(text, description), "id?": text, "event?": text}
}

func date() shape {
	return named{"Date", about(text, "A time in UTC such as `2026-01-31 09:30:00.000Z`, or empty")}
}

func chosenID() shape {
	return about(noted{text, "pattern", "^[a-z0-9]{15}$"}, "An id of your own, which makes the request safe to repeat")
}

// with returns the fields of both objects.
func (o object) with(more object) object {
	both := maps.Clone(o)
	maps.Copy(both, more)
	return both
}

// schema turns a shape into JSON Schema.
func (b *builder) schema(s shape) node {
	switch s := s.(type) {
	case primitive:
		if s == anything {
			return node{}
		}
		return node{"type": s}
	case object:
		return b.objectSchema(s)
	case list:
		return node{"type": "array", "items": b.schema(s.of)}
	case either:
		choices := make([]node, len(s))
		for i, choice := range s {
			choices[i] = b.schema(choice)
		}
		return node{"anyOf": choices}
	case noted:
		described := b.schema(s.shape)
		described[s.keyword] = s.value
		return described
	case named:
		if b.components[s.name] == nil {
			b.components[s.name] = b.schema(s.shape)
		}
		return node{"$ref": "#/components/schemas/" + s.name}
	case record:
		return b.schema(b.recordShape(s))
	case writable:
		return b.schema(b.writableShape(s))
	default:
		return b.schema(b.valueShape(s))
	}
}

func (b *builder) objectSchema(fields object) node {
	properties, required := node{}, []string{}
	for field, s := range fields {
		name, optional := strings.CutSuffix(field, "?")
		properties[name] = b.schema(s)
		if !optional {
			required = append(required, name)
		}
	}
	described := node{"type": "object", "properties": properties}
	if len(required) > 0 {
		slices.Sort(required)
		described["required"] = required
	}
	return described
}
