package model

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func blankPNG(width int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, 8)))
	return encoded.Bytes()
}

func TestRepliesAreReadGenerously(t *testing.T) {
	picture := base64.StdEncoding.EncodeToString(blankPNG(8))
	pictures := []Picture{{"image/png", blankPNG(8)}}
	for name, c := range map[string]struct {
		api, body, text string
		result          Result
	}{
		"usage and DONE, but no finish": {
			body: events(content("a"), `{"choices":[],"usage":{"prompt_tokens":"3","completion_tokens":2.0}}`, "[DONE]"),
			text: "a", result: Result{FinishReason: FinishStop, Usage: Usage{InputTokens: 3, OutputTokens: 2}},
		},
		"numbers and parts": {
			body: events(delta(`"content":35`), delta(`"content":[1.50,{"type":"text","text":true},"!"]`),
				delta(`"content":{"type":"text","text":"?"}`), finish("STOP")),
			text: "351.50true!?", result: Result{FinishReason: FinishStop},
		},
		"no stream": {
			body: `{"choices":[{"message":{"content":"a"},"finish_reason":"stop"}]}`,
			text: "a", result: Result{FinishReason: FinishStop},
		},
		"citations keep their places": {
			body: events(`{"citations":["https://a.example/1","javascript:x","https://a.example/1"],`+
				`"search_results":[{"url":"https://b.example","title":"B"},{"url":"https://a.example/1","snippet":"s"}],`+
				`"choices":[{"delta":{"content":"a[1]"}}]}`,
				delta(`"annotations":[{"type":"url_citation","url_citation":{"url":"https://c.example","title":"C"}}]`),
				finish("stop")),
			text: "a[1]", result: Result{FinishReason: FinishStop, Sources: []Source{
				{"a.example", "https://a.example/1", "s"}, {Title: "javascript:x"}, {"a.example", "https://a.example/1", ""},
				{"B", "https://b.example", ""}, {"C", "https://c.example", ""},
			}},
		},
		"pictures, and what is none": {
			body: events(delta(`"images":[{"image_url":{"url":"data:image/jpeg;base64,`+picture+`"}},`+
				`{"image_url":{"url":"data:image/svg+xml;base64,PHN2Zy8+"}},{"image_url":{"url":"https://a.example/p"}}]`),
				delta(`"audio":{"data":"AA","transcript":"Hi"}`), finish("stop")),
			text: "Hi", result: Result{
				FinishReason: FinishStop, Pictures: pictures, Omitted: []string{"pictures", "audio"},
				Sources: []Source{{"Picture", "https://a.example/p", ""}},
			},
		},
		"azure's filter": {
			body: events(`{"choices":[{"finish_reason":"content_filter",` +
				`"content_filter_results":{"hate":{"filtered":false},"self_harm":{"filtered":true}}}]}`),
			result: Result{FinishReason: FinishFilter, Explanation: "The provider's filter found: self harm."},
		},
		"a filtered prompt": {
			body:   `{"error":{"code":"content_filter","message":"Against the policy."}}`,
			result: Result{FinishReason: FinishFilter, Explanation: "Against the policy."},
		},
		"anthropic": {
			api: "anthropic",
			body: events(block(`"citation":{"url":"https://a.example","title":"A","cited_text":"s"}`), block(`"text":"a"`),
				`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"Why."}}}`, messageStop),
			text:   "a",
			result: Result{FinishReason: FinishFilter, Explanation: "Why.", Sources: []Source{{"A", "https://a.example", "s"}}},
		},
		"responses": {
			api: "responses",
			body: events(responseEvent("output_text.delta", 0, `"delta":"a"`),
				responseEvent("output_text.annotation.added", 0, `"annotation":{"url":"https://a.example","title":"A"}`),
				`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"},"output":[`+
					`{"type":"message","content":[{"text":"a"}]},{"type":"image_generation_call","result":"`+picture+`"}]}}`),
			text:   "a",
			result: Result{FinishReason: FinishLength, Pictures: pictures, Sources: []Source{{"A", "https://a.example", ""}}},
		},
		"responses refusal": {
			api: "responses", body: events(responseEvent("refusal.delta", 0, `"delta":"No."`), completed),
			text: "No.", result: Result{FinishReason: FinishRefusal, Usage: Usage{InputTokens: 3, OutputTokens: 2}},
		},
	} {
		url, _ := serve(t, answering(200, c.body))
		got, result, err := collect(t, New(Provider{API: c.api, URL: url}), hello)
		if got.Text != c.text || !reflect.DeepEqual(result, c.result) || err != nil {
			t.Errorf("%s gave %q, %+v, %v", name, got.Text, result, err)
		}
	}
}

func TestAnErrorIsNoFinish(t *testing.T) {
	for api, body := range map[string]string{
		"openai":    events(content("a"), `{"usage":{"prompt_tokens":3}}`, `{"error":{"message":"died"}}`, "[DONE]"),
		"ollama":    `{"message":{"content":"a"}}` + "\n" + `{"error":"died"}`,
		"responses": events(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"died"}}}`),
	} {
		url, _ := serve(t, answering(200, body))
		_, _, err := collect(t, New(Provider{API: api, URL: url}), hello)
		wantFault(t, err, Broken, "died")
	}
}

func TestSourcesComeBeforeTheirTextAndOnce(t *testing.T) {
	const chunk = `{"choices":[{"delta":{"content":"[1]"}}],"citations":["https://a.example"]}`
	var order []string
	_, _ = replay(events(chunk, chunk), chatCompletions{}, func(d Delta) {
		order = append(order, fmt.Sprint(len(d.Sources), d.Text))
	})
	if got := strings.Join(order, " "); got != "1 0[1] 0[1]" {
		t.Errorf("got %s", got)
	}
}

func TestTheRestOfAPrefillIsNotReasoning(t *testing.T) {
	req := Request{Messages: []Message{{Role: User, Text: "Count"}, {Role: Assistant, Text: "one"}}}
	misfiled := events(delta(`"reasoning":" two"`), delta(`"reasoning":" three"`), finish("stop"))
	for _, c := range []struct {
		preset, body string
		want         written
	}{
		{"vllm", misfiled, written{Text: " two three"}},
		{"", misfiled, written{Text: " two three"}},
		{"", events(delta(`"reasoning":"hm"`), content(" two"), finish("stop")), written{" two", "hm"}},
	} {
		url, _ := serve(t, answering(200, c.body))
		if got, _, err := collect(t, New(Provider{Preset: c.preset, URL: url}), req); (written{got.Text, got.Reasoning}) != c.want {
			t.Errorf("%q gave %+v, %v", c.preset, got, err)
		}
	}
}

func TestCutThought(t *testing.T) {
	for text, thought := range map[string]string{
		"Six sevens.</think>\n\n42":             "Six sevens.",
		"a < b [1]\n[/THINK]42":                 "a < b [1]\n",
		"It is `x`. So </reasoning> 42":         "It is `x`. So ",
		"End it with `</think>`":                "",
		"```\n</think>\n```":                    "",
		"Use <think> and then\n</think>\nText":  "",
		"The </think> tag ends it":              "",
		`Look for "</think>" in the raw output`: "",
	} {
		got, answer := CutThought(text)
		if got != thought || (thought == "" && answer != text) || (thought != "" && answer != "42") {
			t.Errorf("%q gave %q and %q", text, got, answer)
		}
	}
	req := Request{Messages: []Message{{Role: Assistant, Text: "hm</think>42"}, {Role: User, Text: "a</think>b"}}}
	wantFields(t, sent(t, Provider{}, req), map[string]string{"messages.#.content": `["42","a</think>b"]`})
}

func TestListsOfOtherShapes(t *testing.T) {
	for _, body := range []string{`[{"id":"a","max_context_length":9}]`, `{"models":[{"name":"a","context_length":9}]}`} {
		url, _ := serve(t, answering(200, body))
		if models, err := New(Provider{URL: url}).List(t.Context()); fmt.Sprint(models) != "[{a 9}]" {
			t.Errorf("%s gave %v, %v", body, models, err)
		}
	}
}

func TestOptionsFollowTheAPI(t *testing.T) {
	req := withOptions(t, `{"temperature":0,"stop":"x","max_tokens":9,"reasoning_effort":"high","options":{"num_ctx":99},`+
		`"response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{"type":"object"}}}}`)
	url, last := serve(t, answering(200, ""))
	_, _, _ = collect(t, New(Provider{API: "ollama", URL: url}), req)
	wantFields(t, last, map[string]string{
		"options": `{"num_ctx":99,"num_predict":9,"stop":["x"],"temperature":0}`, "think": `"high"`,
		"format": `{"type":"object"}`, "shift": "",
	})
	_, _, _ = collect(t, New(Provider{API: "responses", URL: url}), req)
	wantFields(t, last, map[string]string{
		"max_output_tokens": "9", "max_tokens": "", "reasoning": `{"effort":"high","summary":"auto"}`,
		"text.format": `{"name":"n","schema":{"type":"object"},"type":"json_schema"}`,
	})
}

func TestAOneOffKeepsOnlyHarmlessOptions(t *testing.T) {
	req := withOptions(t, `{"thinking":{"type":"enabled","budget_tokens":9000},"reasoning_effort":"high","tools":[{}],`+
		`"max_tokens":9,"plugins":[{"id":"web"}],"provider":{"zdr":true},"options":{"num_ctx":9,"stop":["x"]},`+
		`"chat_template_kwargs":{"enable_thinking":false,"thinking_budget":9}}`)
	wantFields(t, sent(t, Provider{API: "anthropic"}, req.AsOneOff()), map[string]string{
		"@keys":                          `["chat_template_kwargs","max_tokens","messages","model","options","provider","stream"]`,
		"[chat_template_kwargs,options]": `[{"enable_thinking":false},{"num_ctx":9}]`,
	})
}

func TestImagesAreRedrawnOnlyWhereTheyWouldBeRefused(t *testing.T) {
	var animation bytes.Buffer
	_ = gif.Encode(&animation, image.NewGray(image.Rect(0, 0, 8, 8)), nil)
	for _, c := range []struct {
		api, mediaType string
		data           []byte
		count          int
		want           string
	}{
		{"anthropic", "image/png", blankPNG(3000), 20, "png 3000"},
		{"anthropic", "image/png", blankPNG(3000), 21, "jpeg 2000"},
		{"anthropic", "image/png", blankPNG(8001), 1, "jpeg 2000"},
		{"anthropic", "image/png", append(blankPNG(8), make([]byte, anthropicImageBytes)...), 1, "jpeg 8"},
		{"ollama", "image/gif", animation.Bytes(), 1, "jpeg 8"},
	} {
		images := slices.Repeat([]Image{{c.mediaType, "key", len(c.data)}}, c.count)
		open := func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.data)), nil }
		url, last := serve(t, answering(200, ""))
		_, _, _ = collect(t, New(Provider{API: c.api, URL: url, OpenImage: open}),
			Request{Messages: []Message{{Role: User, Images: images}}})

		encoded := gjson.Get(last.body.Raw, "messages.0.[content.0.source.data,images.0].0").Str
		size, format, _ := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if got := fmt.Sprint(format, " ", size.Width); got != c.want || images[0].Key != "key" {
			t.Errorf("%s got %s, want %s", c.api, got, c.want)
		}
	}
}
