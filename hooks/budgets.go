package hooks

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/usage"
)

// bindBudgets checks budgets, and keeps the ledger's copy of them and open tabs up to date.
func bindBudgets(a *app.App) {
	onSave(a, usage.Budgets, beforeWrite(func(_ core.App, budget *core.Record) error {
		return usage.AsBudget(budget).Validate()
	}))
	onAnyCommit(a, a.BudgetsChanged, usage.Budgets, access.Groups)
}
