package openai

import (
	"errors"
	"testing"
)

func bodyWith(fields string) string {
	return `{"model":"m","messages":[{"role":"user","content":"Hi"}],` + fields + `}`
}

func bodyOf(message string) string { return `{"model":"m","messages":[` + message + `]}` }

func bodyOfPart(part string) string { return bodyOf(`{"role":"user","content":[` + part + `]}`) }

// refusedBodies have the param that each is refused for.
var refusedBodies = map[string]string{
	`[]`: "", `{"model":"a","model":"b"}`: "", `{} {}`: "",
	`{"messages":[]}`: "model", `{"model":7}`: "model", `{"model":"m"}`: "messages",

	bodyWith(`"temprature":0`):                          "temprature",
	bodyWith(`"temperature":"0"`):                       "temperature",
	bodyWith(`"temperature":2.5`):                       "temperature",
	bodyWith(`"max_tokens":0`):                          "max_tokens",
	bodyWith(`"max_completion_tokens":1.5`):             "max_completion_tokens",
	bodyWith(`"stream":"yes"`):                          "stream",
	bodyWith(`"n":2`):                                   "n",
	bodyWith(`"logprobs":true`):                         "logprobs",
	bodyWith(`"modalities":["text","audio"]`):           "modalities",
	bodyWith(`"prediction":{"type":"content"}`):         "prediction",
	bodyWith(`"service_tier":"flex"`):                   "service_tier",
	bodyWith(`"functions":[]`):                          "functions",
	bodyWith(`"stop":["a",1]`):                          "stop",
	bodyWith(`"logit_bias":{"word":1}`):                 "logit_bias.word",
	bodyWith(`"metadata":{"n":1}`):                      "metadata.n",
	bodyWith(`"reasoning_effort":"much"`):               "reasoning_effort",
	bodyWith(`"stream_options":{"more":true}`):          "stream_options.more",
	bodyWith(`"response_format":{}`):                    "response_format.type",
	bodyWith(`"tool_choice":"any"`):                     "tool_choice",
	bodyWith(`"tool_choice":{"type":"allowed_tools"}`):  "tool_choice.type",
	bodyWith(`"tools":[{"type":"custom","custom":{}}]`): "tools[0].type",

	bodyWith(`"tools":[{"type":"function","function":{"name":"a b"}}]`):      "tools[0].function.name",
	bodyWith(`"response_format":{"type":"json_schema"}`):                     "response_format.json_schema.schema",
	bodyWith(`"response_format":{"type":"text","json_schema":{"name":"a"}}`): "response_format.json_schema.name",

	bodyOf(`"Hi"`): "messages[0]",
	bodyOf(`{"role":"robot","content":"Hi"}`):              "messages[0].role",
	bodyOf(`{"role":"user"}`):                              "messages[0].content",
	bodyOf(`{"role":"user","content":7}`):                  "messages[0].content",
	bodyOf(`{"role":"user","content":"","tool_calls":[]}`): "messages[0].tool_calls",
	bodyOf(`{"role":"tool","content":"Sun"}`):              "messages[0].tool_call_id",
	bodyOf(`{"role":"assistant","audio":{"id":"a"}}`):      "messages[0].audio",

	bodyOfPart(`{"type":"input_audio"}`):                                       "messages[0].content[0].type",
	bodyOfPart(`{"type":"text"}`):                                              "messages[0].content[0].text",
	bodyOfPart(`{"type":"file","file":{"file_id":"a"}}`):                       "messages[0].content[0].file.file_id",
	bodyOfPart(`{"type":"file","file":{"file_data":"?"}}`):                     "messages[0].content[0].file.file_data",
	bodyOfPart(`{"type":"image_url","image_url":{"url":"https://a.test"}}`):    "messages[0].content[0].image_url.url",
	bodyOfPart(`{"type":"image_url","image_url":{"url":"data:;base64,SGk="}}`): "messages[0].content[0].image_url.url",
}

func TestARefusalNamesItsField(t *testing.T) {
	for body, param := range refusedBodies {
		_, err := ReadCompletion(Try{Body: []byte(body)})
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Param != param {
			t.Errorf("%s: got %#v, want a refusal of %q", body, err, param)
		}
	}
}

func TestWhatAsksForNothingPasses(t *testing.T) {
	for _, body := range []string{
		bodyWith(`"n":1,"logprobs":false,"modalities":[ "text" ],"service_tier":"auto","max_tokens":5.0`),
		bodyWith(`"audio":null,"tools":[],"tool_choice":null,"response_format":{"type":"text"},"metadata":{"a":null}`),
		bodyOf(`{"role":"assistant","content":null,"refusal":null,"annotations":[],"parsed":{},"function_call":null}`),
		bodyOf(`{"role":"user","content":"half of a character: \ud83d"}`),
	} {
		if _, err := ReadCompletion(Try{Body: []byte(body)}); err != nil {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func FuzzReadCompletion(f *testing.F) {
	for body := range refusedBodies {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		request, err := ReadCompletion(Try{Body: []byte(body)})
		if err != nil {
			if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Status != 400 || len(refusal.Message) > 2000 {
				t.Fatalf("the refusal is %#v", err)
			}
			return
		}
		if _, err := digest("").with(request.Messages...); err != nil {
			t.Fatal(err)
		}
	})
}
