package bots

import (
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestGroupsAndBudgetsGoByTheLinkedSender(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	member := w.linkAnn()
	group := w.owner.Create("groups", harness.Fields{"name": "Team", "members": []string{member.ID}}).OK().Str("id")
	agent := w.owner.List("agents", "").OK().Str("items.0.id")
	w.owner.Update("agents", agent, harness.Fields{"groups": []string{group}}).OK()

	w.expect(said{From: bob, Text: "Hello"}, "only for some groups")
	w.expect(said{From: ann, Text: "Hello"}, "You said")
	w.expect(said{From: ann, Text: "Hello", Group: "7"}, "You said")
	w.expect(said{From: bob, Text: "Hello", Group: "7"}, "only for some groups")

	total := member.Get("/api/chat/usage").OK().At("items.0")
	if total.Num("calls") != 2 {
		t.Fatalf("the member has paid for %s", total.Raw)
	}
	limit := total.Num("inputTokens") + total.Num("outputTokens") + 1
	w.owner.Create("budgets", harness.Fields{"user": member.ID, "period": "month", "tokens": limit}).OK()
	answers := strings.Join(texts(w.exchange(said{From: ann, Text: "Last"})), "\n")
	if !strings.Contains(answers, "% of your budget is used") || !strings.Contains(answers, "You said: Last") {
		t.Errorf("the last message that fits was answered with %q", answers)
	}
	w.expect(said{From: ann, Text: "More"}, "Your monthly budget is used up. It resets at")
	w.expect(said{From: ann, Text: "More", Group: "7"}, "Your monthly budget is used up")
}
