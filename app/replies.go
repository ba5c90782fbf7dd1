package app

import (
	"github.com/chatkeep/chatkeep/app/reply"
)

// buildReplies runs after the documents and the tools are built.
func (a *App) buildReplies() {
	a.Replies = reply.NewRunner(a.PocketBase, a.Chats, a.Gateway, reply.Options{
		UnreachableTimeout: a.Config.UnreachableTimeout,
		ModelTitles:        a.Config.Titles == "model",
		Writes:             a.Writes,
		Ledger:             a.Ledger,
		Pools:              a.Pools,
		Documents:          a.Documents,
		Tools:              a.Tools,
		ApprovalTimeout:    a.Config.ApprovalTimeout,
	})
}
