package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
)

// ErrNoEmbeddingProvider means that an EmbeddingModel's provider is gone. Users see its words.
var ErrNoEmbeddingProvider = errors.New("the provider of the embedding model has been deleted")

// EmbeddingModel is a model behind an API like OpenAI's /embeddings.
type EmbeddingModel struct {
	Model string
	// Provider is the id of a provider. Without one, URL and Key say where the model is.
	Provider string
	URL, Key string
}

// Embed returns a vector for each text, in their order, however many there are. It tries once.
// A failure of the provider's is a *model.Error, whose words are fit for users. It takes no
// Slot: a question must not wait behind the long replies of others to be searched for.
func (g *Gateway) Embed(ctx context.Context, m EmbeddingModel, texts []string) ([][]float32, error) {
	if m.Provider == "" {
		return g.embed(ctx, "", model.Provider{URL: m.URL, Key: m.Key}, m.Model, texts)
	}
	provider, err := records.ByID[Provider](g.app, m.Provider)
	if errors.Is(err, problem.ErrNotFound) {
		return nil, ErrNoEmbeddingProvider
	}
	if err != nil {
		return nil, fmt.Errorf("read the embedding model's provider: %w", err)
	}
	address, err := g.address(provider)
	if err != nil {
		return nil, err
	}
	return g.embed(ctx, provider.Pool(), address, m.Model, texts)
}

func (g *Gateway) embed(
	ctx context.Context, pool string, address model.Provider, name string, texts []string,
) (vectors [][]float32, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	meter := g.opts.Ledger.NewMeter(usage.Embeddings, usage.Prices{})
	meter.Charge = usage.Charge{User: usage.Embeddings, Kind: usage.ForEmbedding}
	err = meter.MeasureEmbedding(ctx, name, texts, func() (tokens int, err error) {
		if pool != "" {
			vectors, tokens, err = g.opts.Pools.Model(pool, address).Embed(ctx, name, texts)
			return tokens, err
		}
		address.OnEmbedded = func(more int) { tokens += more }
		vectors, err = model.Embed(ctx, address, name, texts)
		return tokens, err
	})
	return vectors, err
}
