package model

import (
	"encoding/json"
	"testing"
)

func TestSchemasAreMadeToFit(t *testing.T) {
	for _, c := range []struct {
		plain        bool
		schema, want string
	}{
		{false, ``, `{"properties":{},"type":"object"}`},
		{
			false, `{"$schema":"x","oneOf":[{"properties":{"a":{"type":"array"}}},{"properties":{"b":true}}]}`,
			`{"properties":{"a":{"items":{},"type":"array"},"b":{}},"type":"object"}`,
		},
		{
			false, `{"properties":{"not":{"$ref":"#/$defs/a"}},"$defs":{"a":{"const":1}},"additionalProperties":false}`,
			`{"$defs":{"a":{"const":1}},"additionalProperties":false,"properties":{"not":{"$ref":"#/$defs/a"}},"type":"object"}`,
		},
		{
			true, `{"properties":{"a":{"$ref":"#/$defs/a"},"b":{"type":["null","integer"],"enum":[1,2]}},` +
				`"$defs":{"a":{"const":"x","format":"uri"}},"required":["a","gone"],"additionalProperties":false}`,
			`{"properties":{"a":{"enum":["x"],"type":"string"},"b":{"description":"One of [1,2].","type":"integer"}},` +
				`"required":["a"],"type":"object"}`,
		},
	} {
		if got, _ := json.Marshal(dialect{plainSchemas: c.plain}.fitSchema([]byte(c.schema))); string(got) != c.want {
			t.Errorf("%s became %s", c.schema, got)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"},"c":{"type":"array","items":{"allOf":[{"$ref":"#"}]}}}}`)
	f.Add(`{"type":[{}],"anyOf":[1,{"$ref":"#/anyOf"}],"required":[{}],"properties":{"a":{"type":[[]],"enum":[{}]}}}`)
	f.Fuzz(func(t *testing.T, schema string) {
		for _, plain := range []bool{false, true} {
			fitted := dialect{plainSchemas: plain}.fitSchema([]byte(schema))
			encoded, err := json.Marshal(fitted)
			if err != nil || fitted["type"] != "object" || len(encoded) > 100+len(schema)*maxInlinedRefs*10 {
				t.Fatalf("became %.200s, %v", encoded, err)
			}
		}
	})
}
