package document

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// checkTimeout leaves a local server time to load the model.
	checkTimeout      = time.Minute
	maxModelNameBytes = 500
)

// EmbeddingChoice is an admin's choice of embedding model. An empty Model is none.
type EmbeddingChoice struct {
	// Provider is a provider's id.
	Provider string `json:"provider"`
	Model    string `json:"model"`
}

// EmbeddingStatus is the embedding model in use, and how far it has come.
type EmbeddingStatus struct {
	EmbeddingChoice
	FromEnvironment bool `json:"fromEnvironment"`
	Passages        int  `json:"passages"`
	Embedded        int  `json:"embedded"`
	// Error says why embedding is held up.
	Error string `json:"error"`
}

// embeddingModel is a model with the number that its vectors are stored under.
type embeddingModel struct {
	agent.EmbeddingModel
	id index.Model
}

// embeddingModel returns the model in use. Its address or pool is part of its id, since some servers ignore the name.
func (l *Library) embeddingModel() (embeddingModel, error) {
	chosen := l.opts.Embedding
	address := chosen.URL
	if chosen.Model == "" {
		err := l.app.DB().NewQuery(`
			SELECT provider, model, coalesce(nullif(pool, ''), url, '')
			FROM document_settings LEFT JOIN providers ON id = provider`).
			Row(&chosen.Provider, &chosen.Model, &address)
		if err != nil || chosen.Model == "" {
			return embeddingModel{}, problem.Wrap(err, "read the choice of embedding model")
		}
	}
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, address, chosen.Model) // a hash takes any write
	return embeddingModel{chosen, index.Model(hash.Sum64()>>1 | 1)}, nil
}

// EmbeddingStatus describes the embedding model.
func (l *Library) EmbeddingStatus() (status EmbeddingStatus, err error) {
	chosen, err := l.embeddingModel()
	if err != nil {
		return status, err
	}
	status.EmbeddingChoice = EmbeddingChoice{chosen.Provider, chosen.Model}
	status.FromEnvironment = l.opts.Embedding.Model != ""
	l.embedder.locked(func() { status.Error = l.embedder.failure })
	status.Passages, status.Embedded, err = index.Progress(l.app.DB(), chosen.id)
	return status, err
}

// ChooseEmbedding saves a model once it has answered. All passages are then embedded again in the background.
func (l *Library) ChooseEmbedding(ctx context.Context, login *core.Record, choice EmbeddingChoice) error {
	if l.opts.Embedding.Model != "" {
		return problem.Invalid("model",
			"this is set by CHATKEEP_EMBEDDING_MODEL; change that variable and restart the server")
	}
	choice.Model = records.Trim(choice.Model)
	if choice.Model == "" {
		choice.Provider = ""
	} else if err := l.checkChoice(ctx, choice); err != nil {
		return err
	}
	err := audit.RecordWith(l.app, login, audit.Event{Action: "embedding.update"}, func(tx core.App) error {
		return records.Execute(tx.DB(), dbx.Params{"provider": choice.Provider, "model": choice.Model},
			`UPDATE document_settings SET provider = {:provider}, model = {:model}`)
	})
	if err != nil {
		return fmt.Errorf("save the choice of embedding model: %w", err)
	}
	l.embedder.restart()
	return nil
}

func (l *Library) checkChoice(ctx context.Context, choice EmbeddingChoice) error {
	if len(choice.Model) > maxModelNameBytes {
		return problem.Invalid("model", "a model's name can have at most %d characters", maxModelNameBytes)
	}
	if _, err := records.ByID[agent.Provider](l.app, choice.Provider); err != nil {
		return problem.NotFoundAsInvalid(err, "provider", "there is no such provider")
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	chosen := agent.EmbeddingModel{Provider: choice.Provider, Model: choice.Model}
	_, err := l.opts.Gateway.Embed(ctx, chosen, []string{probe})
	if fault, isFault := errors.AsType[*model.Error](err); isFault {
		return problem.Invalid("model", "%s", fault.Message)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return problem.Invalid("model", "the embedding model did not answer within a minute")
	}
	return err
}
