package model

import (
	"encoding/json"
	"testing"
)

func withOptions(t *testing.T, options string) (req Request) {
	t.Helper()
	if err := json.Unmarshal([]byte(options), &req.Options); err != nil {
		t.Fatal(err)
	}
	return req
}

func TestFormat(t *testing.T) {
	for options, want := range map[string]Format{
		`{"temperature":0,"stop":["x"]}`:                               FreeText,
		`{"response_format":{"type":"text"}}`:                          FreeText,
		`{"response_format":null,"grammar":""}`:                        FreeText,
		`{"output_config":{"effort":"low"}}`:                           FreeText,
		`{"response_format":{"type":"json_object"}}`:                   JSON,
		`{"response_format":{"type":"json_schema","json_schema":{}}}`:  JSON,
		`{"json_schema":{}}`:                                           JSON,
		`{"format":"json"}`:                                            JSON,
		`{"format":{"type":"array"}}`:                                  JSON,
		`{"output_config":{"format":{"type":"json_schema"}}}`:          JSON,
		`{"output_format":{"type":"json_schema"}}`:                     JSON,
		`{"guided_json":"{}"}`:                                         JSON,
		`{"structured_outputs":{"json_object":true}}`:                  JSON,
		`{"nvext":{"guided_json":{}}}`:                                 JSON,
		`{"generationConfig":{"responseMimeType":"application/json"}}`: JSON,
		`{"grammar":"root ::= [0-9]+"}`:                                Grammar,
		`{"structured_outputs":{"choice":["yes","no"]}}`:               Grammar,
	} {
		req := withOptions(t, options)
		if got := req.AsOneOff().Format(); got != FreeText {
			t.Errorf("%s as free text has the format %d", options, got)
		}
		if got := req.Format(); got != want {
			t.Errorf("%s has the format %d, want %d", options, got, want)
		}
	}
}

func TestMaxTokensIsLoweredWhereItWasSet(t *testing.T) {
	req := withOptions(t, `{"max_completion_tokens":9000}`)
	lowered := req.WithMaxTokens(100)
	wantFields(t, sent(t, Provider{}, lowered), map[string]string{"max_completion_tokens": "100", "max_tokens": ""})
	if before, after := req.MaxTokensIn("openai"), lowered.MaxTokensIn("openai"); before != 9000 || after != 100 {
		t.Errorf("lowered from %d to %d", before, after)
	}
}
