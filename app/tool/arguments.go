package tool

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// CheckArguments says, in words for the model, why arguments do not fit a tool's schema.
func CheckArguments(inputSchema json.RawMessage, arguments []byte) error {
	// This parser refuses a repeated key, which could show the user one value and the tool another.
	var value any
	if err := jsonv2.Unmarshal(arguments, &value); err != nil {
		return fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	if _, ok := value.(map[string]any); !ok {
		return errors.New("the arguments must be a JSON object")
	}
	schema := usableSchema(inputSchema)
	if schema == nil {
		return nil
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return nil
}

// usableSchema is nil for a schema that cannot be applied here, such as one that refers to itself
// or has a pattern with lookahead. The tool's server is then the only judge.
func usableSchema(raw json.RawMessage) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if json.Unmarshal(raw, &schema) != nil || !isFinite(raw) {
		return nil
	}
	switch schema.Schema {
	case "", "https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#":
	default:
		return nil
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil
	}
	return resolved
}

// maxSchemaNodes is far more than a real schema has, with its references written out.
const maxSchemaNodes = 20_000

// isFinite reports whether a schema's references can be written out. The validator would follow a
// loop of them until the stack overflowed, which ends the whole process.
func isFinite(raw json.RawMessage) bool {
	var root map[string]any
	if json.Unmarshal(raw, &root) != nil {
		return false
	}
	delete(root, "$id")
	pending := []any{root}
	for i := 0; i < len(pending) && len(pending) <= maxSchemaNodes; i++ {
		switch node := pending[i].(type) {
		case []any:
			pending = append(pending, node...)
		case map[string]any:
			target, ok := referredTo(root, node)
			if !ok {
				return false
			}
			pending = slices.AppendSeq(append(pending, target), maps.Values(node))
		}
	}
	return len(pending) <= maxSchemaNodes
}

// referredTo returns what a node's $ref points at, or nil if it has none.
// It knows only plain paths from the root, which is what schema generators write.
func referredTo(root, node map[string]any) (target any, ok bool) {
	if node["$id"] != nil || node["$dynamicRef"] != nil {
		return nil, false
	}
	reference, refers := node["$ref"].(string)
	if !refers {
		return nil, true
	}
	path, local := strings.CutPrefix(reference, "#/")
	if !local || strings.ContainsAny(path, "%~") {
		return nil, false
	}
	target = root
	for key := range strings.SplitSeq(path, "/") {
		object, _ := target.(map[string]any)
		target = object[key]
	}
	return target, target != nil
}
