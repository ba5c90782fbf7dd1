package model

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cast"
	"github.com/tidwall/gjson"
)

// ContextSize asks anew for every reply, since a model can be loaded again with another size at any time.
func (e *endpoint) ContextSize(ctx context.Context, req Request) int {
	switch server := e.identify(ctx, req.Model); server {
	case unknownServer:
		return 0
	case ollamaServer:
		return e.ollamaContextSize(ctx, req)
	default:
		return e.loadedContextSize(ctx, server, req.Model)
	}
}

// loadedContextSize is zero without an answer. The size then shows when a request is refused.
func (e *endpoint) loadedContextSize(ctx context.Context, server serverKind, model string) int {
	answer, _ := e.probe(ctx, server, model)
	return int(server.contextSize(answer, model).Int())
}

// ollamaContextSize has the model loaded if need be, as the reply would: Ollama chooses the size only then.
func (e *endpoint) ollamaContextSize(ctx context.Context, req Request) int {
	settings := ollamaSettings(req.Options)
	asked := cast.ToInt(settings["num_ctx"])
	loaded := e.loadedContextSize(ctx, ollamaServer, req.Model)
	if loaded > 0 && (asked == 0 || asked == loaded) {
		return loaded
	}

	loading, cancel := context.WithTimeout(ctx, cmp.Or(e.provider.StallTimeout, defaultStallTimeout))
	defer cancel()
	load := object{"model": req.Model, "options": settings, "stream": false} // no prompt, so nothing is generated
	if _, err := e.fetch(loading, e.serverRoot()+"/api/generate", load); err != nil {
		return asked // the reply meets the same error, and reports it
	}
	return cmp.Or(e.loadedContextSize(ctx, ollamaServer, req.Model), asked)
}

// contextSize finds a model's size in the answer to a kind's probe. A model that is not loaded has none.
func (k serverKind) contextSize(answer gjson.Result, model string) gjson.Result {
	switch k {
	case llamaCppServer:
		return answer.Get("default_generation_settings.n_ctx")
	case lmStudioServer:
		instance := named(answer.Get("models.#.loaded_instances|@flatten"), "id", model)
		if !instance.Exists() {
			instance = named(answer.Get("models"), "key", model).Get("loaded_instances.0")
		}
		return instance.Get("config.context_length")
	case ollamaServer:
		return named(answer.Get("models"), "name", model).Get("context_length")
	default:
		listed := named(answer.Get("data"), "id", model)
		if answer.Get("data.#").Int() == 1 { // a server of one model answers to any name
			listed = answer.Get("data.0")
		}
		return listed.Get("[meta.n_ctx,max_model_len].#(>0)")
	}
}

// named finds a model in a list. Ollama ignores case, and adds ":latest" to a name without a tag.
func named(list gjson.Result, field, model string) gjson.Result {
	for _, item := range list.Array() {
		name := cmp.Or(item.Get(field).Str, item.Get("model").Str)
		if strings.EqualFold(name, model) || strings.EqualFold(name, model+":latest") {
			return item
		}
	}
	return gjson.Result{}
}
