package app

// warnOfBudget has the tabs of a user, or with "" everyone's, load their budgets afresh.
func (a *App) warnOfBudget(user string) {
	if user == "" {
		a.Live.ResyncAll()
	} else {
		a.Live.Resync(user)
	}
}

// BudgetsChanged follows a change of budgets or groups, and tells open tabs of it.
func (a *App) BudgetsChanged() {
	a.reloadBudgets()
	a.Live.ResyncAll()
}

func (a *App) reloadBudgets() {
	if err := a.Ledger.ReloadBudgets(); err != nil {
		a.Logger().Error("A change of the budgets is not yet in force", "error", err)
	}
}
