package usage

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func send(user *h.Client) h.Response { return user.Create("messages", h.Fields{"content": "Hello"}) }

// awayFromMidnight waits if budgets are about to reset.
func awayFromMidnight() (midnight time.Time) {
	midnight = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1)
	if left := time.Until(midnight); left < time.Minute {
		time.Sleep(left)
		return midnight.AddDate(0, 0, 1)
	}
	return midnight
}

func TestEachKindOfBudget(t *testing.T) {
	w := newWorld(t)
	awayFromMidnight()
	bob, annsKey, shop := w.Member(), w.ann.Key(nil), w.admin.Key(h.Fields{"visitors": true})
	busy, idle := shop.Visitor("busy"), shop.Visitor("idle")
	group := w.admin.Create("groups", h.Fields{"name": "Team", "members": []string{w.ann.ID, bob.ID}}).OK().Str("id")
	// Ann and the busy visitor use more than any limit below, and the others stay far under it.
	w.model.On("Much", h.Reply{Text: h.Words(5000)})
	annsKey.Ask("", "Much")
	busy.Ask("", "Much")

	callers := []*h.Client{w.ann, annsKey, bob, w.admin, busy, idle}
	names := []string{"ann", "annsKey", "bob", "admin", "busy", "idle"}
	refused := func() string {
		var who []string
		for i, caller := range callers {
			if res := send(caller); res.Status == http.StatusTooManyRequests {
				who = append(who, names[i])
			} else {
				h.Equal(t, names[i]+"'s reply", caller.Wait(res.OK().Str("task")).Str("status"), "completed")
			}
		}
		return strings.Join(who, " ")
	}
	for _, row := range []struct {
		budget h.Fields
		who    string
	}{
		{h.Fields{}, "ann annsKey busy"},
		{h.Fields{"pooled": true}, "ann annsKey bob admin busy idle"},
		{h.Fields{"user": w.ann.ID}, "ann annsKey"},
		{h.Fields{"user": bob.ID}, ""},
		{h.Fields{"group": group}, "ann annsKey"},
		{h.Fields{"group": group, "pooled": true}, "ann annsKey bob"},
		{h.Fields{"key": annsKey.KeyID}, "annsKey"},
		{h.Fields{"key": shop.KeyID}, "busy"},
		{h.Fields{"key": shop.KeyID, "pooled": true}, "busy idle"},
	} {
		row.budget["period"], row.budget["cost"] = "month", 0.07
		id := w.addBudget(row.budget)
		h.Equal(t, w.admin.View("budgets", id).Body, refused(), row.who)
		w.admin.Delete("budgets", id).OK()
	}

	w.addBudget(h.Fields{"period": "day", "tokens": 1e9})
	w.addBudget(h.Fields{"group": group, "pooled": true, "period": "day", "cost": 0.07})
	w.addBudget(h.Fields{"key": shop.KeyID, "period": "day", "tokens": 5000})
	w.Kill()
	w.Start()
	h.Equal(t, "after a restart", refused(), "ann annsKey bob busy")
	free := h.Fields{"slug": "free", "provider": w.admin.View("agents", w.agent).Str("provider"), "model": h.ModelName}
	w.admin.Create("agents", free).OK()
	bob.Create("messages", h.Fields{"content": "Hello", "agent": "free"}).OK()
	w.admin.Update("groups", group, h.Fields{"members-": w.ann.ID}).OK()
	h.Equal(t, "once Ann has left the pool", refused(), "busy")

	// A budget that lost its subject would be one for everyone.
	w.addBudget(h.Fields{"user": bob.ID, "period": "day", "tokens": 1})
	w.admin.Delete("users", bob.ID).OK()
	w.admin.Delete("groups", group).OK()
	w.admin.Do(http.MethodDelete, "/api/chat/keys/"+shop.KeyID, nil).OK()
	h.Eventually(t, "their budgets to go", func() bool { return w.admin.Get("/api/chat/budgets?scope=all").Num("items.#") == 1 })

	for _, bad := range []h.Fields{
		{"period": "day"}, {"tokens": 5}, {"period": "day", "tokens": 5, "cost": 5}, {"period": "day", "tokens": -5},
		{"period": "day", "tokens": 5, "user": w.ann.ID, "key": annsKey.KeyID},
	} {
		w.admin.Create("budgets", bad).Want(http.StatusBadRequest)
	}
}

func TestAWarningAndThenARefusalInEveryAPI(t *testing.T) {
	w := newWorld(t)
	midnight := awayFromMidnight()
	sent := w.ann.Ask("", "Hello")
	used := tokens(w.total("user", w.ann.ID))
	budget := w.addBudget(h.Fields{"period": "day", "tokens": used*5/4 + 2})
	warning := func() bool { return w.ann.Get("/api/chat/boot").OK().Get("budgets.0.warning").Bool() }
	h.Equal(t, "a warning below 80%", warning(), false)
	w.admin.Update("budgets", budget, h.Fields{"tokens": used * 5 / 4}).OK()
	h.Equal(t, "a warning at 80%", warning(), true)
	h.Equal(t, "who has used the most", w.admin.Get("/api/chat/budgets?scope=all").OK().Str("items.0.user"), w.ann.ID)
	w.admin.Update("budgets", budget, h.Fields{"tokens": used}).OK()

	words := "Your daily budget is used up. It resets at " + midnight.Format(time.DateOnly) + " 00:00 UTC."
	refuses := func(path string, body h.Fields) h.Response {
		res := w.ann.Post(path, body).Want(http.StatusTooManyRequests)
		seconds, _ := strconv.Atoi(res.Header.Get("Retry-After"))
		if wait := time.Duration(seconds) * time.Second; (wait - time.Until(midnight)).Abs() > time.Minute {
			t.Errorf("%s asks to wait %s", path, wait)
		}
		return res
	}
	message := h.Fields{"id": "m", "role": "user", "parts": []h.Fields{{"type": "text", "text": "x"}}}
	for path, body := range map[string]h.Fields{
		h.Records("messages"): {"content": "x"},
		h.Records("tasks"):    {"prompt": sent.Message},
		"/api/ai-sdk":         {"id": "c", "messages": []h.Fields{message}},
	} {
		res := refuses(path, body)
		h.Equal(t, path, res.Str("message"), words)
		h.Equal(t, path, res.Str("data.budget.params.resetsAt"), midnight.Format("2006-01-02 15:04:05.000Z"))
	}
	for path, body := range map[string]h.Fields{
		"/v1/chat/completions": {"model": w.agent, "messages": []h.Fields{{"role": "user", "content": "x"}}},
		"/v1/responses":        {"model": w.agent, "input": "x"},
	} {
		res := refuses(path, body)
		h.Equal(t, path, res.Str("error.code")+" "+res.Str("error.message"), "insufficient_quota "+words)
		h.Equal(t, path+" should retry", res.Header.Get("X-Should-Retry"), "false")
	}
	h.Equal(t, "calls", len(w.model.Calls()), 1)
	h.Equal(t, "chats", w.ann.List("sessions", "").Num("items.#"), 1)
}

func sendAtOnce(users []*h.Client, n int) []h.Response {
	answers := make([]h.Response, n)
	var senders sync.WaitGroup
	for i := range n {
		senders.Go(func() { answers[i] = send(users[i%len(users)]) })
	}
	senders.Wait()
	return answers
}

func TestTwentySendsOvershootByTwoRepliesAtMost(t *testing.T) {
	w := newWorld(t)
	awayFromMidnight()
	users := []*h.Client{w.ann, w.Member()}
	const limit, length = 3500, 1000 // the agent has no cap, so nothing tells the server that length
	gate := h.NewGate(0)
	w.model.On("Hello", h.Reply{Text: h.Words(length), Gate: gate})
	budget := w.addBudget(h.Fields{"pooled": true, "period": "day", "tokens": limit})

	answers := sendAtOnce(users, 20)
	w.model.AwaitCall("Hello", 2)
	gate.Open()
	completed := 0
	for i, answer := range answers {
		end := users[i%2].Wait(answer.OK().Str("task"))
		if end.Str("status") == "completed" {
			completed++
		} else if !strings.Contains(end.Str("error"), "budget that you share is used up") {
			t.Errorf("a reply ended as %s", end.Body)
		}
		users[i%2].View("messages", answer.Str("id")).OK()
	}
	used := tokens(w.total("agent", w.agent))
	if used < limit || used > limit+2*used/completed || len(w.model.Calls()) != completed {
		t.Errorf("%d calls and %d replies used %d tokens of %d", len(w.model.Calls()), completed, used, limit)
	}

	// Far from the limit, nobody waits.
	w.admin.Update("budgets", budget, h.Fields{"tokens": 10_000_000}).OK()
	w.model.On("Hello", h.Reply{Text: "Held", Gate: h.NewGate(0)})
	sendAtOnce(users, 20)
	w.model.AwaitCall("Hello", completed+20)
}

func TestABudgetEndsALongRun(t *testing.T) {
	w := newWorld(t)
	awayFromMidnight()
	w.AddTools(h.NewToolServer(t), "never")
	w.model.Run("Go", h.Reply{Text: h.Words(300), Tools: []h.ToolUse{{Name: "lab__read", Arguments: "{}"}}})
	const limit = 4000
	w.addBudget(h.Fields{"user": w.ann.ID, "period": "month", "tokens": limit})

	body := h.Fields{"model": w.agent, "messages": []h.Fields{{"role": "user", "content": "Go"}}}
	refusal := w.ann.Post("/v1/chat/completions", body).Want(http.StatusTooManyRequests)
	h.Equal(t, "the error", refusal.Str("error.code"), "insufficient_quota")
	reply := w.ann.List("messages", `role = "assistant"`).OK().At("items.0")
	h.Equal(t, "the end", reply.Str("status")+" "+reply.Str("finishReason"), "failed budget_exceeded")
	h.Equal(t, "steps that were kept", strings.Count(reply.Str("content"), h.Words(300)), len(w.model.Calls()))

	last, _ := strconv.Atoi(w.rows("inputTokens + outputTokens", "id = (SELECT max(id) FROM usage_calls)"))
	if used := tokens(w.total("user", w.ann.ID)); used < limit || used-last >= limit || len(w.model.Calls()) < 2 {
		t.Errorf("%d calls used %d tokens, and the last of them %d", len(w.model.Calls()), used, last)
	}
}
