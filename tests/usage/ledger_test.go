package usage

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestTheLedgerHasEveryKindOfCallAndOutlivesAll(t *testing.T) {
	embedder := h.NewEmbedder(t, func(string, string) []float32 { return []float32{1, 2} })
	w := newWorld(t, embedder.Env(), h.Env{"CHATKEEP_TITLES": "model"})
	w.admin.Update("users", w.ann.ID, h.Fields{"name": "=Ann"}).OK()
	key := w.ann.Key(h.Fields{"name": "Script"})
	sent := key.Ask("", "A private matter")
	h.Eventually(t, "the title", func() bool { return w.total("key", key.KeyID).Num("calls") == 2 })
	visitor := w.admin.Key(h.Fields{"visitors": true}).Visitor("customer")
	visitor.Ask("", "Hello")
	h.Eventually(t, "the visitor's title", func() bool { return w.total("user", visitor.ID).Num("calls") == 2 })
	w.admin.Post("/api/chat/sessions/"+sent.Session+"/summarize", nil) // the answer is no JSON, but is paid for
	w.ann.SearchDocuments(w.ann.Workspace(), "anything")

	h.Equal(t, "kinds", w.rows("kind", "TRUE"), "reply title reply title insights embedding")
	payers := []string{w.ann.ID, w.ann.ID, visitor.ID, visitor.ID, "insights", "embeddings"}
	h.Equal(t, "payers", w.rows("user", "TRUE"), strings.Join(payers, " "))
	h.Equal(t, "estimated", w.rows("kind", "estimated"), "embedding") // its stand-in counts nothing
	used := w.ann.View("messages", sent.Task).At("usage")
	h.Equal(t, "the reply's cost in billionths", w.rows("cost", "id = 1"),
		fmt.Sprint(used.Num("inputTokens")*3000+used.Num("outputTokens")*15_000))

	anns := w.total("user", w.ann.ID)
	h.Equal(t, "Ann's cost", anns.Get("cost").Float(), float64(anns.Num("inputTokens")*3+anns.Num("outputTokens")*15)/1e6)
	h.Equal(t, "her own view", w.ann.Get("/api/chat/usage?by=user").OK().Get("items").Raw, "["+anns.Raw+"]")
	h.Equal(t, "her days", tokens(w.ann.Get("/api/chat/usage?by=day").OK().At("items.0")) > 0, true)
	h.Equal(t, "her key", w.total("key", key.KeyID).Str("name"), "Script")
	table := w.admin.Get("/api/chat/usage?format=csv").OK().Body
	row := fmt.Sprintf("%s,'=Ann,2,0,%d,0,%d,%s\r\n", w.ann.ID, anns.Num("inputTokens"), anns.Num("outputTokens"), anns.Str("cost"))
	h.Equal(t, "her row in "+table, strings.Contains(table, row), true)
	for _, query := range []string{"by=month", "from=soon", "from=2026-02-01&to=2026-01-01"} {
		w.admin.Get("/api/chat/usage?" + query).Want(http.StatusBadRequest)
	}

	agents := w.total("agent", w.agent)
	w.admin.Update("agents", w.agent, h.Fields{"outputPrice": 1000}).OK()
	w.admin.Delete("users", w.ann.ID).OK()
	w.Kill()
	w.Start()
	h.Equal(t, "the agent's total", w.total("agent", w.agent).Raw, agents.Raw)
	h.Equal(t, "a deleted user's tokens", tokens(w.total("user", w.ann.ID)), tokens(anns))
	h.Equal(t, "a deleted user's name", w.total("user", w.ann.ID).Str("name"), "")
	h.Equal(t, "the overview", w.admin.Get("/api/chat/overview").OK().Get("tokens").Raw,
		fmt.Sprintf(`[{"agent":%q,"input":%d,"output":%d}]`, w.agent, agents.Num("inputTokens"), agents.Num("outputTokens")))
}

func TestAnOwnAgentCountsAsItsBase(t *testing.T) {
	w := newWorld(t)
	own := w.ann.Create("agents", h.Fields{"name": "Mine", "owner": w.ann.ID, "base": w.agent, "outputPrice": 0.001}).OK().Str("id")
	ask := func() h.Response { return w.ann.Create("messages", h.Fields{"content": "Hello", "agent": own}) }
	w.ann.Wait(ask().OK().Str("task"))
	h.Equal(t, "rows at the base's prices", w.rows("agent", "cost = inputTokens * 3000 + outputTokens * 15000"), w.agent)
	w.addBudget(h.Fields{"period": "month", "cost": 0.000001})
	ask().Want(http.StatusTooManyRequests)
}

func TestBrokenAndKilledCallsAreEstimated(t *testing.T) {
	w := newWorld(t)
	text := h.Words(200)
	w.model.On("Break", h.Reply{Status: http.StatusInternalServerError}, h.Reply{Text: text, Fault: h.Cut, After: 100}, h.Reply{Text: text})
	const marks = "format('%d:%d:%d', estimated, inputTokens > 0, outputTokens > 50)"
	broken := w.ann.Ask("", "Break")
	h.Equal(t, "a refusal, a cut and the rest", w.rows(marks, "task = '"+broken.Task+"'"), "0:0:0 1:1:1 0:1:1")

	gate := h.NewGate(100)
	w.model.On("Die", h.Reply{Text: text, Gate: gate})
	killed := w.ann.Send("", "Die")
	w.ann.Stream(killed.Task).UntilText(h.FirstTokens(text, 100))
	w.Kill()
	gate.Open()
	w.Start()
	h.Equal(t, "the reply", w.ann.Wait(killed.Task).Str("status"), "completed")
	h.Equal(t, "a kill and the rest", w.rows(marks, "task = '"+killed.Task+"'"), "1:1:1 0:1:1")
	h.Equal(t, "rows at other prices", w.rows("id", "cost != inputTokens * 3000 + outputTokens * 15000"), "")
	h.Equal(t, "estimated calls", w.total("user", w.ann.ID).Num("estimatedCalls"), 2)
}
