package tool

import (
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// checkArguments says, in words for the model, why arguments do not fit a tool.
func checkArguments(tool Tool, arguments []byte) error {
	// This parser refuses a repeated key, which could show the user one value and the tool another.
	var value any
	if err := jsonv2.Unmarshal(arguments, &value); err != nil {
		return fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	if _, ok := value.(map[string]any); !ok {
		return errors.New("the arguments must be a JSON object")
	}
	schema := usableSchema(tool.InputSchema)
	if schema == nil {
		return nil
	}
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return nil
}

// usableSchema is nil for a schema that cannot be applied here, such as one with a remote
// reference or a pattern with lookahead. The tool's server is then the only judge.
func usableSchema(raw json.RawMessage) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if json.Unmarshal(raw, &schema) != nil {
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
