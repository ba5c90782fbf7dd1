package model

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// A batch stays within what every known server takes in one request.
	maxBatchTexts = 32
	maxBatchBytes = 256 << 10

	embedTimeout = 5 * time.Minute
)

// Embed returns a vector for each text, in their order, from an API like OpenAI's /embeddings.
// All have the same length. A failure is an *Error, unless ctx ended first.
func Embed(ctx context.Context, p Provider, name string, texts []string) ([][]float32, error) {
	e := newEndpoint(p)
	vectors := make([][]float32, 0, len(texts))
	for len(vectors) < len(texts) {
		batch, err := e.embed(ctx, name, nextBatch(texts[len(vectors):]))
		if err != nil {
			return nil, orContextError(ctx, err)
		}
		vectors = append(vectors, batch...)
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			return nil, e.fail(Refused, "The embedding model gave an empty vector, or vectors of different lengths.")
		}
	}
	return vectors, nil
}

func nextBatch(texts []string) []string {
	count, size := 1, len(texts[0])
	for count < min(len(texts), maxBatchTexts) && size+len(texts[count]) <= maxBatchBytes {
		size += len(texts[count])
		count++
	}
	return texts[:count]
}

// embed halves a batch that is refused, since servers differ in how much they take at once.
func (e *endpoint) embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	vectors, err := e.embedBatch(ctx, name, texts)
	failure := asError(err)
	if failure == nil || len(texts) == 1 || (failure.Fault != Overflow && !failure.MayBeAboutContent()) {
		return vectors, err
	}
	half := len(texts) / 2
	first, err := e.embed(ctx, name, texts[:half])
	if err != nil {
		return nil, err
	}
	second, err := e.embed(ctx, name, texts[half:])
	return append(first, second...), err
}

func (e *endpoint) embedBatch(ctx context.Context, name string, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	root := strings.TrimSuffix(e.base.Path, "/embeddings")
	if e.provider.API == ollamaAPI {
		root = e.serverRoot() + "/v1"
	}
	body, err := e.fetch(ctx, root+"/embeddings", object{"model": name, "input": texts})
	if err != nil {
		return nil, err
	}

	var answer struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
		Usage jsontext.Value `json:"usage"`
		Error any            `json:"error"`
	}
	err = json.Unmarshal(body, &answer, lenient)
	switch {
	case answer.Error != nil:
		return nil, e.streamError(body)
	case err != nil:
		return nil, e.fail(Refused, "The answer is not a list of embeddings. "+checkURL)
	case len(answer.Data) != len(texts):
		const words = "The embedding model gave %d vectors for %d texts."
		return nil, e.fail(Refused, fmt.Sprintf(words, len(answer.Data), len(texts)))
	}

	if e.provider.OnEmbedded != nil {
		e.provider.OnEmbedded(int(gjson.ParseBytes(answer.Usage).Get("prompt_tokens").Int()))
	}
	vectors := make([][]float32, len(texts))
	for i, item := range answer.Data {
		if item.Index != nil { // Gemini leaves out an index of zero
			i = *item.Index
		}
		if i < 0 || i >= len(texts) || vectors[i] != nil {
			return nil, e.fail(Refused, "The embedding model's vectors are not numbered like the texts.")
		}
		vectors[i] = item.Embedding
	}
	return vectors, nil
}
