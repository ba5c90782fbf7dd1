package app

import (
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/extract"
)

// documentParts are the parts that read and search documents.
type documentParts struct {
	Extractor *extract.Reader
	Documents *document.Library
}

// buildDocuments runs after the chats and the gateway are built, and before the tools and the runner are.
func (a *App) buildDocuments() {
	c := a.Config
	a.Documents = document.New(a.PocketBase, document.Options{
		Writes:    a.Writes,
		Reader:    a.Extractor,
		Gateway:   a.Gateway,
		Embedding: agent.EmbeddingModel{Model: c.EmbeddingModel, URL: c.EmbeddingURL, Key: c.EmbeddingKey},
	})
}
