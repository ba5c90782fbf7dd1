package model

import (
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"
)

const (
	// maxInlinedRefs bounds the growth of a schema whose definitions use each other many times.
	maxInlinedRefs = 200
	// maxSchemaDepth is where a schema that refers to itself is cut off.
	maxSchemaDepth = 12
)

var (
	combinators = []string{"allOf", "anyOf", "oneOf"}
	// plainKeywords are the part of JSON Schema that Gemini and Ollama understand.
	plainKeywords = []string{
		"type", "description", "properties", "required", "items", "enum", "anyOf",
		"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern", "default",
	}
)

// fitSchema returns a tool's schema in a form that the provider takes. It only ever allows
// more than the original, against which the tool's server checks the arguments.
func (d dialect) fitSchema(schema []byte) object {
	var root object
	if err := json.Unmarshal(schema, &root, lenient); err != nil || root == nil {
		root = object{}
	}
	f := &schemaFitter{root: root, plain: d.plainSchemas}
	top := f.resolved(root)

	// Every provider wants an object at the top, and OpenAI and Anthropic no choice between several.
	properties := object{}
	for _, keyword := range combinators {
		branches, _ := top[keyword].([]any)
		for _, branch := range branches {
			own, _ := f.resolved(branch)["properties"].(object)
			maps.Copy(properties, own)
		}
		delete(top, keyword)
	}
	own, _ := top["properties"].(object)
	maps.Copy(properties, own)
	top["type"], top["properties"] = "object", properties
	for _, keyword := range []string{"$schema", "$id", "enum", "not"} {
		delete(top, keyword)
	}
	return f.fit(top, 0)
}

type schemaFitter struct {
	root    object
	plain   bool
	inlined int
}

// resolved is a copy of a schema, with what its $ref points to in place of that. `true` becomes {}.
func (f *schemaFitter) resolved(value any) object {
	schema, _ := value.(object)
	copied := object{}
	if pointer, isRef := schema["$ref"].(string); isRef && f.inlined < maxInlinedRefs {
		f.inlined++
		target := f.root
		for _, name := range strings.Split(pointer, "/")[1:] {
			target, _ = target[name].(object)
		}
		maps.Copy(copied, target)
	}
	maps.Copy(copied, schema)
	delete(copied, "$ref")
	return copied
}

func (f *schemaFitter) fit(value any, depth int) object {
	schema := object{}
	if f.plain && depth > maxSchemaDepth {
		return schema
	}
	if f.plain {
		schema = f.simplified(f.resolved(value))
	} else if original, ok := value.(object); ok {
		maps.Copy(schema, original)
	}

	for keyword, inner := range schema {
		switch keyword {
		case "properties", "$defs", "definitions":
			named, _ := inner.(object)
			fitted := object{}
			for _, name := range slices.Sorted(maps.Keys(named)) { // in order, so that the same refs are inlined
				fitted[name] = f.fit(named[name], depth+1)
			}
			schema[keyword] = fitted
		case "allOf", "anyOf", "oneOf":
			branches, _ := inner.([]any)
			fitted := make([]any, len(branches))
			for i, branch := range branches {
				fitted[i] = f.fit(branch, depth+1)
			}
			schema[keyword] = fitted
		}
	}
	types, _ := schema["type"].([]any)
	if schema["type"] == "array" || slices.Contains(types, "array") { // OpenAI and Gemini refuse one without items
		schema["items"] = f.fit(schema["items"], depth+1)
	}
	dropUnknownRequired(schema, f.plain)
	return schema
}

// simplified says what it can of a schema in plain keywords, and leaves out the rest.
func (f *schemaFitter) simplified(schema object) object {
	if all, _ := schema["allOf"].([]any); len(all) == 1 {
		inner := f.resolved(all[0])
		maps.Copy(inner, schema)
		schema = inner
	}
	if branches, ok := schema["oneOf"]; ok {
		schema["anyOf"] = branches
	}
	if only, ok := schema["const"].(string); ok {
		schema["type"], schema["enum"] = "string", []any{only}
	}
	if types, ok := schema["type"].([]any); ok {
		delete(schema, "type")
		if i := slices.IndexFunc(types, func(name any) bool { return name != "null" }); i >= 0 {
			schema["type"] = types[i]
		}
	}
	choices, _ := schema["enum"].([]any)
	if slices.ContainsFunc(choices, func(choice any) bool { _, isText := choice.(string); return !isText }) {
		listed, _ := json.Marshal(choices) // it was read from JSON
		description, _ := schema["description"].(string)
		schema["description"] = strings.TrimSpace(description + " One of " + string(listed) + ".")
		delete(schema, "enum")
	}
	maps.DeleteFunc(schema, func(keyword string, _ any) bool { return !slices.Contains(plainKeywords, keyword) })
	return schema
}

// dropUnknownRequired removes a "required" that is no list, and for Gemini the names in it that are not properties.
func dropUnknownRequired(schema object, plain bool) {
	required, isList := schema["required"].([]any)
	properties, _ := schema["properties"].(object)
	switch {
	case !isList:
		delete(schema, "required")
	case plain:
		schema["required"] = slices.DeleteFunc(slices.Clone(required), func(item any) bool {
			name, _ := item.(string)
			return properties[name] == nil
		})
	}
}
