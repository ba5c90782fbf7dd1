package httpx

import (
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
)

// budgetItem is what the answer to a refusal has under data.budget.
type budgetItem struct{ *usage.ExceededError }

func (budgetItem) Code() string { return "budget_exceeded" }

func (b budgetItem) Params() map[string]any {
	return map[string]any{"period": b.Period, "resetsAt": records.Date(b.ResetsAt)}
}

func budgetError(exceeded *usage.ExceededError) error {
	items := map[string]error{"budget": budgetItem{exceeded}}
	return router.NewApiError(http.StatusTooManyRequests, exceeded.Error(), items)
}

// ExceededBudget returns the used-up budget behind a result of APIError, or nil.
func ExceededBudget(err error) *usage.ExceededError {
	refusal, ok := errors.AsType[*router.ApiError](err)
	if !ok {
		return nil
	}
	items, _ := refusal.RawData().(map[string]error)
	item, _ := errors.AsType[budgetItem](items["budget"])
	return item.ExceededError
}
