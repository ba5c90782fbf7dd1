package model

import (
	"net/url"
	"testing"
)

func sent(t *testing.T, p Provider, req Request) *seen {
	t.Helper()
	base, last := serve(t, answering(200, finished))
	p.URL = base + p.URL
	if _, _, err := collect(t, New(p), req); err != nil {
		t.Fatal(err)
	}
	return last
}

// wantFields compares raw JSON by path. An empty value means that the field is absent.
func wantFields(t *testing.T, got *seen, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got.body.Get(path).Raw != value {
			t.Errorf("%s is not %q in %s", path, value, got.body.Raw)
		}
	}
}

func TestHeaders(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "from-the-environment")
	}
	for _, c := range []struct {
		provider Provider
		want     [3]string // Authorization, X-Api-Key, Anthropic-Beta
	}{
		{Provider{}, [3]string{}},
		{Provider{API: "anthropic"}, [3]string{}},
		{Provider{Key: " sk-1\n"}, [3]string{"Bearer sk-1"}},
		{Provider{API: "anthropic", Key: "sk-ant-api03-x"}, [3]string{"", "sk-ant-api03-x"}},
		{Provider{API: "anthropic", Key: "sk-ant-oat01-x"}, [3]string{"Bearer sk-ant-oat01-x", "", "oauth-2025-04-20"}},
		{Provider{Key: "sk-1", Headers: map[string]string{"authorization": "Basic x"}}, [3]string{"Basic x"}},
		{
			Provider{API: "anthropic", Key: "k",
				Headers: map[string]string{"x-api-key": "", "Authorization": "Bearer g"}}, [3]string{"Bearer g"},
		},
	} {
		h := sent(t, c.provider, hello).header
		got := [3]string{h.Get("Authorization"), h.Get("X-Api-Key"), h.Get("Anthropic-Beta")}
		if (h.Get("Anthropic-Version") != "") != (c.provider.API == "anthropic") ||
			h.Get("Content-Type") != "application/json" {
			t.Errorf("%+v sent %v", c.provider, h)
		}
		if got != c.want || h.Get("User-Agent") != "Chatkeep" || h.Get("Openai-Organization") != "" {
			t.Errorf("%+v sent %v", c.provider, h)
		}
	}
}

func TestPaths(t *testing.T) {
	for _, c := range [][3]string{
		{"openai", "/v1", "/v1/chat/completions"},
		{"openai", "/v1beta/openai/", "/v1beta/openai/chat/completions"},
		{"openai", "/v1/chat/completions?api-version=1", "/v1/chat/completions?api-version=1"},
		{"anthropic", "", "/v1/messages"},
		{"anthropic", "/v1/", "/v1/messages"},
		{"anthropic", "/gateway/v1/messages", "/gateway/v1/messages"},
	} {
		if got := sent(t, Provider{API: c[0], URL: c[1]}, hello).uri; got != c[2] {
			t.Errorf("%s at %q called %s", c[0], c[1], got)
		}
	}
}

func TestPresets(t *testing.T) {
	req := Request{
		Model: "m", System: "Be brief.", User: "u1", MaxTokens: 9,
		Messages: []Message{{Role: User, Text: "a"}, {Role: Assistant}, {Role: User, Text: "b"},
			{Role: Assistant, Text: "c "}},
	}
	for preset, want := range map[string]map[string]string{
		"": {
			"max_tokens": "9", "user": `"u1"`, "stream_options.include_usage": "true", "continue_final_message": "true",
			"messages.#.content": `["Be brief.","a","b","c "]`,
			"messages.#.role":    `["system","user","user","assistant"]`,
		},
		"ollama": {"max_tokens": "9", "max_completion_tokens": "", "continue_final_message": ""},
		"vllm": {
			"continue_final_message": "true", "add_generation_prompt": "false", "messages.1.content": `"a\n\nb"`,
		},
		"openai": {
			"max_tokens": "", "max_completion_tokens": "9", "safety_identifier": `"u1"`, "continue_final_message": "",
		},
		"mistral":    {"stream_options": "", "user": "", "max_tokens": "9", "messages.2.prefix": "true"},
		"groq":       {"max_completion_tokens": "9", "continue_final_message": ""},
		"azure":      {"max_tokens": "", "max_completion_tokens": "9"},
		"gemini":     {"stream_options.include_usage": "true", "user": "", "continue_final_message": ""},
		"deepseek":   {"messages.3.prefix": "true", "user": "", "user_id": `"u1"`},
		"openrouter": {"messages.3.content": `"c"`},
	} {
		got := sent(t, Provider{Preset: preset, URL: "/v1"}, req)
		wantFields(t, got, want)
		if (got.uri == "/beta/chat/completions") != (preset == "deepseek") {
			t.Errorf("%q called %s", preset, got.uri)
		}
	}
	wantFields(t, sent(t, Provider{API: "anthropic"}, req), map[string]string{
		"system": `"Be brief."`, "max_tokens": "9", "metadata.user_id": `"u1"`, "messages.#.content": `["a","b","c"]`,
		"thinking": "",
	})
	wantFields(t, sent(t, Provider{}, hello),
		map[string]string{"@keys": `["messages","model","stream","stream_options"]`})
	wantFields(t, sent(t, Provider{API: "anthropic"}, hello),
		map[string]string{
			"@keys":    `["cache_control","max_tokens","messages","model","stream","thinking"]`,
			"thinking": `{"display":"summarized","type":"adaptive"}`,
		})
}

func TestPresetIsInferredFromTheHost(t *testing.T) {
	for host, want := range map[string]dialect{
		"API.openai.com": presets["openai"], "nas:11434": presets["ollama"],
		"api.openai.com.example.org": defaultDialect, "team.openai.azure.com": presets["azure"],
	} {
		if got := dialectOf(presetAt(&url.URL{Host: host})); got != want {
			t.Errorf("%s speaks %+v", host, got)
		}
	}
}

func TestOptions(t *testing.T) {
	req := hello
	req.User, req.Options = "u1", map[string]any{"temperature": 0.5, "user": nil, "stream": false, "model": "other"}
	wantFields(t, sent(t, Provider{}, req),
		map[string]string{"temperature": "0.5", "user": "", "stream": "true", "model": `"m"`})
	wantFields(t, sent(t, Provider{API: "anthropic", Preset: "anthropic"}, req), map[string]string{"temperature": ""})
}

func TestImages(t *testing.T) {
	req := Request{Messages: []Message{{Role: User, Text: "What?", Images: []Image{{"image/png", "png", 3}}}}}
	wantFields(t, sent(t, Provider{OpenImage: keyAsImage}, req), map[string]string{
		"messages.0.content": `[{"text":"What?","type":"text"},` +
			`{"image_url":{"url":"data:image/png;base64,cG5n"},"type":"image_url"}]`,
	})
	wantFields(t, sent(t, Provider{API: "anthropic", OpenImage: keyAsImage}, req), map[string]string{
		"messages.0.content": `[{"source":{"data":"cG5n","media_type":"image/png","type":"base64"},"type":"image"},` +
			`{"text":"What?","type":"text"}]`,
	})
}

func TestWhiteSpaceCutFromAPrefillIsNotDoubled(t *testing.T) {
	for _, c := range [][3]string{
		{"one ", " two", "two"}, {"one\n\n", "\n\n\ntwo", "\ntwo"},
		{"one ", "two three", "two three"}, {"one", " two", " two"},
	} {
		url, last := serve(t, answering(200,
			events(block(`"text":`+quoted(c[1][:1])), block(`"text":`+quoted(c[1][1:])), messageStop)))
		req := Request{Messages: []Message{{Role: User, Text: "Count"}, {Role: Assistant, Text: c[0]}}}
		got, _, err := collect(t, New(Provider{API: "anthropic", URL: url}), req)
		if got.Text != c[2] || err != nil {
			t.Errorf("%q then %q gave %q, %v", c[0], c[1], got.Text, err)
		}
		wantFields(t, last, map[string]string{"messages.1.content": `"one"`})
	}
}
