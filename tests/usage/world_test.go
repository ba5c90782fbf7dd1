// Package usage tests the ledger and the budgets.
package usage

import (
	"fmt"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// world is a server whose default agent has prices.
type world struct {
	*h.Server
	t          *testing.T
	model      *h.Model
	admin, ann *h.Client
	agent      string
}

func newWorld(t *testing.T, envs ...h.Env) *world {
	t.Parallel()
	w := &world{t: t, model: h.NewModel(t)}
	w.Server = h.Start(t, append(envs, w.model.Env())...)
	w.admin, w.ann = w.Owner(), w.Member()
	w.agent = w.admin.List("agents", "").OK().Str("items.0.id")
	w.admin.Update("agents", w.agent, h.Fields{"inputPrice": 3, "outputPrice": 15}).OK()
	return w
}

func (w *world) addBudget(fields h.Fields) string {
	return w.admin.Create("budgets", fields).OK().Str("id")
}

// total is the admin's report on one user, agent or key.
func (w *world) total(by, id string) h.JSON {
	return w.admin.Get("/api/chat/usage?by=" + by).OK().At(fmt.Sprintf("items.#(id=%q)", id))
}

// rows joins an expression's values for the ledger's rows.
func (w *world) rows(expression, condition string) (values string) {
	w.t.Helper()
	query := "SELECT ifnull(group_concat(" + expression + ", ' ' ORDER BY id), '') FROM usage_calls WHERE " + condition
	if err := w.DB("data.db").QueryRow(query).Scan(&values); err != nil {
		w.t.Fatal(err)
	}
	return values
}

func tokens(total h.JSON) int { return total.Num("inputTokens") + total.Num("outputTokens") }
