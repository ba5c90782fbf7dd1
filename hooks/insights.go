package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/insight"
)

// bindInsights notes when the agent that writes insights is deleted or loses its provider.
func bindInsights(a *app.App) {
	onAgentDelete(a, insight.NoteAgentLost)
	a.OnRecordUpdateExecute(agent.Agents).BindFunc(afterWrite(func(tx core.App, record *core.Record) error {
		updated := agent.AsAgent(record)
		if updated.Provider() != "" {
			return nil
		}
		return insight.NoteAgentLost(tx, updated.Stored())
	}))
}
