package model

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	probeTimeout = 3 * time.Second
	// serverMemory is how long it takes to notice that another program has taken over an address.
	serverMemory = 5 * time.Minute
	// silenceMemory spares each reply the wait for a server that leaves such questions unanswered.
	silenceMemory = 30 * time.Second
)

// serverKind is a program that serves models, and tells on a route of its own what context it gives them.
type serverKind int

const (
	unknownServer serverKind = iota
	llamaCppServer
	lmStudioServer
	ollamaServer
	// These two have the size in their list of models, as llama.cpp has too behind a proxy for /v1.
	vllmServer
	listingServer
)

// identify finds out which program a provider is, whatever its preset and port.
func (e *endpoint) identify(ctx context.Context, model string) serverKind {
	memory := e.provider.Memory
	switch {
	case e.provider.API == ollamaAPI:
		return ollamaServer
	case memory == nil, e.hosted:
		return unknownServer
	}
	if server, known := memory.knownServer(); known {
		return server
	}
	asked := memory.asking.DoChan("", func() (any, error) {
		memory.setServer(e.probeAll(context.WithoutCancel(ctx), model))
		return struct{}{}, nil
	})
	select {
	case <-asked:
	case <-ctx.Done():
	}
	server, _ := memory.knownServer()
	return server
}

// probeAll starts with the list of models, which any provider has. It tries the
// routes of local servers only where that list or the preset suggests one.
func (e *endpoint) probeAll(ctx context.Context, model string) (server serverKind, validFor time.Duration) {
	former, _ := e.provider.Memory.knownServer()
	list, failure := e.probe(ctx, listingServer, model)
	switch {
	case failure == nil:
	case failure.Fault == Unreachable, failure.Status > http.StatusInternalServerError: // down, or starting
		return former, 0
	case failure.Status == 0:
		return former, silenceMemory
	}

	kinds := []serverKind{vllmServer, listingServer}
	if failure != nil || slices.Contains(localPresets, e.provider.Preset) || looksLocal(list) {
		kinds = append([]serverKind{llamaCppServer, lmStudioServer, ollamaServer}, kinds...)
	}
	for _, kind := range kinds { // Ollama's turn comes late, since other programs imitate its routes
		answer := list
		if kind < vllmServer {
			answer, failure = e.probe(ctx, kind, model)
		}
		if kind.gave(answer) {
			return kind, serverMemory
		}
		if failure != nil && failure.Status == 0 {
			return former, silenceMemory
		}
	}
	return unknownServer, serverMemory
}

var (
	localPresets = []string{"ollama", "llamacpp", "lmstudio"}
	// localOwners are whom those three name as the owner of a model.
	localOwners = []string{"library", "ollama", "llamacpp", "organization_owner"}
)

// looksLocal also goes by the tag that Ollama gives every model, and by the null with which it lists none.
func looksLocal(list gjson.Result) bool {
	first := list.Get("data.0")
	isOllamas := strings.Contains(first.Get("id").Str, ":") || list.Get("data").Raw == "null"
	return isOllamas || slices.Contains(localOwners, first.Get("owned_by").Str)
}

func (e *endpoint) probe(ctx context.Context, kind serverKind, model string) (gjson.Result, *Error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	path := e.base.Path + "/models"
	switch kind {
	case llamaCppServer:
		path = e.serverRoot() + "/props?model=" + url.QueryEscape(model)
	case lmStudioServer:
		path = e.serverRoot() + "/api/v1/models"
	case ollamaServer:
		path = e.serverRoot() + "/api/ps"
	}
	answer, err := e.fetch(ctx, path, nil)
	return gjson.ParseBytes(answer), asError(err)
}

// gave reports whether the answer to a kind's probe is that kind's.
func (k serverKind) gave(answer gjson.Result) bool {
	switch k {
	case llamaCppServer:
		return answer.Get("default_generation_settings.n_ctx").Exists()
	case lmStudioServer:
		return answer.Get("models.0.loaded_instances").Exists()
	case ollamaServer:
		return answer.Get("models").Exists() && !answer.Get("data").Exists()
	case vllmServer:
		return answer.Get("data.0.owned_by").Str == "vllm"
	default:
		return len(answer.Get("data.#.meta.n_ctx").Array())+len(answer.Get("data.#.max_model_len").Array()) > 0
	}
}
