package api

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const defaultUsageDays = 30

func (h *handlers) reportUsage(e *core.RequestEvent) error {
	query, actor := httpx.ParamsOf(e), actorOf(e)
	q := usage.Query{
		From: query.LocalDate("from").Time(),
		To:   query.LocalDate("to").Time(),
		By:   query.OneOf("by", usage.ByUser, usage.ByAgent, usage.ByKey, usage.ByDay),
		User: query.Get("user"),
	}
	format := query.OneOf("format", "json", "csv")
	if err := query.Err(); err != nil {
		return err
	}
	if !actor.IsAdmin() {
		if cmp.Or(q.User, actor.ID) != actor.ID {
			return problem.ForbiddenError("only admins can see someone else's usage")
		}
		q.User = actor.ID
	}
	if q.To.IsZero() {
		q.To = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1)
	}
	if q.From.IsZero() {
		q.From = q.To.AddDate(0, 0, -defaultUsageDays)
	}

	totals, err := usage.Report(e.Request.Context(), h.app.ConcurrentDB(), q)
	if err != nil || format == "json" {
		return answerItems(e, totals, err)
	}
	e.Response.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="usage-by-%s.csv"`, q.By))
	return e.Blob(http.StatusOK, "text/csv; charset=utf-8", export.UsageCSV(q.By, totals))
}

func (h *handlers) listBudgets(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	all := query.OneOf("scope", "mine", "all") == "all"
	switch err := query.Err(); {
	case err != nil:
		return err
	case !all:
		return answerItems(e, h.app.Ledger.Statuses(usage.PayerOf(actorOf(e))), nil)
	case !actorOf(e).IsAdmin():
		return problem.ForbiddenError("only admins can list all budgets")
	default:
		return answerItems(e, h.app.Ledger.AllStatuses(), nil)
	}
}

func (h *handlers) listBudgetKeys(e *core.RequestEvent) error {
	names, err := h.app.Keys.Names()
	return answerItems(e, names, err)
}

// tellBudgetReset adds Retry-After to the refusal for a used-up budget.
func tellBudgetReset(e *core.RequestEvent, err error) {
	if exceeded := httpx.ExceededBudget(err); exceeded != nil {
		seconds := math.Ceil(max(time.Until(exceeded.ResetsAt).Seconds(), 1))
		e.Response.Header().Set("Retry-After", strconv.Itoa(int(seconds)))
	}
}
