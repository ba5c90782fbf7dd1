package model

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestServersAreAskedForTheirContextSize(t *testing.T) {
	for name, c := range map[string]struct {
		path, answer string
		size         int
	}{
		"llama.cpp":          {"/props", `{"default_generation_settings":{"n_ctx":512}}`, 512},
		"behind a proxy":     {"/v1/models", `{"data":[{"id":"file.gguf","meta":{"n_ctx":512,"n_ctx_train":9}}]}`, 512},
		"vllm":               {"/v1/models", `{"data":[{"id":"x","owned_by":"vllm"},{"id":"m","max_model_len":512}]}`, 512},
		"ollama":             {"/api/ps", `{"models":[{"name":"m:7b"},{"name":"m:latest","context_length":512}]}`, 512},
		"ollama, not loaded": {"/api/ps", `{"models":[]}`, 0},
		"lm studio": {"/api/v1/models", `{"models":[{"key":"x","loaded_instances":[]},` +
			`{"key":"m","max_context_length":9,"loaded_instances":[{"id":"m:2","config":{"context_length":512}}]}]}`, 512},
		"any other": {"/v1/models", `{"data":[{"id":"m"}]}`, 0},
	} {
		routes := http.NewServeMux()
		routes.Handle(c.path, answering(200, c.answer))
		server := httptest.NewServer(routes)
		m := New(Provider{URL: server.URL + "/v1", Memory: NewMemory(nil, nil)})
		if size := m.ContextSize(t.Context(), hello); size != c.size {
			t.Errorf("%s has the size %d", name, size)
		}
		server.Close()
	}
}

func TestPrefillIsChosenOnlyWhereItIsKnownToWork(t *testing.T) {
	const list = `{"data":[{"id":"m:latest"}]}`
	rendering := func(template string) string { return `{"_debug_info":{"rendered_template":"` + template + `"}}` }
	for name, c := range map[string]struct {
		routes map[string]string
		want   bool
	}{
		"llama.cpp":       {map[string]string{"/props": `{"default_generation_settings":{"n_ctx":512}}`}, true},
		"vllm":            {map[string]string{"/v1/models": `{"data":[{"id":"m","owned_by":"vllm"}]}`}, true},
		"any other":       {map[string]string{"/v1/models": list}, false},
		"an open turn":    {map[string]string{"/api/ps": `{"models":[]}`, "/api/chat": rendering("a\\n" + samplePrefill)}, true},
		"a closed turn":   {map[string]string{"/api/ps": `{"models":[]}`, "/api/chat": rendering(samplePrefill + "<end>")}, false},
		"an older ollama": {map[string]string{"/api/ps": `{"models":[]}`, "/api/chat": `{"done":true}`}, false},
	} {
		routes := http.NewServeMux()
		for path, answer := range c.routes {
			routes.Handle(path, answering(200, answer))
		}
		server := httptest.NewServer(routes)
		m := New(Provider{URL: server.URL + "/v1", Memory: NewMemory(nil, nil)})
		if got := m.TakesPrefill(t.Context(), hello); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
		server.Close()
	}
}
