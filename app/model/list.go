package model

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const listTimeout = 20 * time.Second

// List reads {data: [{id}]}, as most servers answer, Ollama's {models: [{name}]}, or a bare array.
func (e *endpoint) List(ctx context.Context) ([]Info, error) {
	path := e.base.Path + "/models"
	switch e.provider.API {
	case anthropicAPI:
		path = e.serverRoot() + "/v1/models?limit=1000"
	case ollamaAPI:
		path = e.serverRoot() + "/api/tags"
	}
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	answer, err := e.fetch(limited, path, nil)
	if err != nil {
		return nil, orContextError(ctx, err)
	}

	list := gjson.ParseBytes(answer)
	if !list.IsArray() {
		list = list.Get("[data,models].0")
	}
	isList := list.IsArray() || list.Raw == "null" // Ollama with no models installed says null
	if !isList || !jsontext.Value(answer).IsValid(lenient) {
		return nil, e.fail(Refused, "The answer is not a list of models. "+checkURL)
	}
	models := []Info{}
	for _, item := range list.Array() {
		if info := listedModel(item); info.ID != "" {
			models = append(models, info)
		}
	}
	return models, nil
}

func listedModel(item gjson.Result) Info {
	id := cmp.Or(item.Str, item.Get("id").Str, item.Get("name").Str)
	if item.Get("owned_by").Str == "google" { // Gemini lists "models/x" for the model that it calls "x"
		id = strings.TrimPrefix(id, "models/")
	}
	const sizes = "[meta.n_ctx,max_model_len,context_length,max_context_length,context_window,max_input_tokens]"
	size := item.Get(sizes + ".#(>0)")
	return Info{ID: id, ContextSize: int(size.Int())}
}
