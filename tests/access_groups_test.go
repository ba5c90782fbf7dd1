package tests

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const teamSecret = "team's secret"

// addTeamAgent adds an agent for a group, of which Ann is the only member.
func (c *cast) addTeamAgent() (agent, group string) {
	group = c.admin.Create("groups", h.Fields{"name": "Team", "members": []string{c.ann.ID}}).OK().Str("id")
	fields := h.Fields{"slug": "team", "provider": c.provider, "model": h.ModelName, "groups": []string{group}}
	return c.admin.Create("agents", fields).OK().Str("id"), group
}

func TestWhoUsesAGroupsAgent(t *testing.T) {
	c := newCast(t)
	agent, group := c.addTeamAgent()
	document := c.admin.AwaitDocument(
		c.admin.Create("documents", h.DocumentForm("agent", agent, "team.txt", teamSecret)).OK().Str("id")).Str("id")
	budget := c.admin.Create("budgets", h.Fields{"group": group, "period": "day", "tokens": 1e9}).OK().Str("id")

	// An admin's key has a member's rights, unless the admin has named the agent in it.
	namingKey := c.admin.Key(h.Fields{"visitors": true, "agents": []string{"team"}})
	callers := append(c.everyone(), namingKey, namingKey.Visitor("customer"))
	names := slices.Concat(castNames, []string{"namingKey", "itsVisitor"})

	type try = func(*h.Client) bool
	shows := func(path, text string) try {
		return func(user *h.Client) bool { return strings.Contains(user.Get(path).Body, text) }
	}
	takes := func(path string, body func(*h.Client) h.Fields) try {
		return func(user *h.Client) bool {
			res := user.Post(path, body(user))
			if res.Status >= 500 {
				t.Errorf("%s answered %s", path, res.Body)
			}
			return res.Status < 300
		}
	}
	with := func(body h.Fields) func(*h.Client) h.Fields { return func(*h.Client) h.Fields { return body } }
	sendElsewhere := func(user *h.Client) h.Response { return user.Create("messages", h.Fields{"content": "x"}) }
	const admins, team = "admin owner", "annsKey ann admin owner"
	const withKey, withVisitor = team + " namingKey", team + " namingKey itsVisitor"

	for _, row := range []struct {
		what, who string
		try       try
	}{
		{"list it", team, shows(h.Records("agents"), agent)},
		{"view it", team, shows(h.Records("agents")+"/"+agent, agent)},
		{"boot with it", withKey, shows("/api/chat/boot", `"slug":"team"`)},
		{"find it among the models", withVisitor, shows("/v1/models", `"team"`)},
		{"list its library", team, shows(h.Records("documents"), document)},
		{"search its library", withKey, shows("/api/chat/documents/search?q=secret&agent="+agent, teamSecret)},
		{"search all libraries", withKey, shows("/api/chat/documents/search?q=secret", teamSecret)},
		{"list the group", admins, shows(h.Records("groups"), group)},
		{"expand its groups", admins, shows(h.Records("agents")+"?expand=groups", `"Team"`)},
		{"list the budget", admins, shows(h.Records("budgets"), budget)},
		{"see all budgets used", admins, shows("/api/chat/budgets?scope=all", budget)},
		{"see their own budget", "annsKey ann", shows("/api/chat/budgets", budget)},
		{"see Ann's usage", team, shows("/api/chat/usage?by=user", c.ann.ID)},
		{"ask for Ann's usage", team, shows("/api/chat/usage?by=agent&user="+c.ann.ID, c.agent)},
		{"add a budget", admins, takes(h.Records("budgets"), with(h.Fields{"period": "day", "tokens": 1e9}))},
		{"add a group", admins, takes(h.Records("groups"), func(*h.Client) h.Fields { return h.Fields{"name": h.NewID()} })},
		{"name it in a key", "ann admin owner", takes("/api/chat/keys", with(h.Fields{"name": "x", "agents": []string{agent}}))},
		{"start a chat with it", withVisitor, takes(h.Records("sessions"), with(h.Fields{"agent": "team"}))},
		{"send to it", withVisitor, takes(h.Records("messages"), with(h.Fields{"content": "x", "agent": agent}))},
		{"switch a chat to it", withVisitor, func(user *h.Client) bool {
			return user.Update("sessions", sendElsewhere(user).Str("session"), h.Fields{"agent": agent}).Status < 300
		}},
		{"regenerate with it", withVisitor, takes(h.Records("tasks"), func(user *h.Client) h.Fields {
			return h.Fields{"prompt": sendElsewhere(user).Str("id"), "agent": agent}
		})},
		{"call Chat Completions", withKey, takes("/v1/chat/completions",
			with(h.Fields{"model": "team", "messages": []h.Fields{{"role": "user", "content": "x"}}}))},
		{"call Responses", withKey, takes("/v1/responses", with(h.Fields{"model": "team", "input": "x"}))},
		{"call the AI SDK's route", withVisitor, takes("/api/ai-sdk", func(*h.Client) h.Fields {
			message := h.Fields{"id": h.NewID(), "role": "user", "parts": []h.Fields{{"type": "text", "text": "x"}}}
			return h.Fields{"id": h.NewID(), "agent": "team", "messages": []h.Fields{message}}
		})},
	} {
		var who []string
		for i, user := range callers {
			if row.try(user) {
				who = append(who, names[i])
			}
		}
		if got := strings.Join(who, " "); got != row.who {
			t.Errorf("%s: [%s] may, want [%s]", row.what, got, row.who)
		}
	}
}

func TestLeavingAGroup(t *testing.T) {
	c := newCast(t)
	agent, group := c.addTeamAgent()
	c.admin.Update("agents", agent, h.Fields{"default": true}).OK()
	tools := h.NewToolServer(t)
	c.server.AddTools(tools, "writes")
	h.Equal(t, "the default of someone outside", c.bob.View("tasks", c.bob.Ask("", "Hi").Task).Str("agent"), c.agent)

	old := c.ann.Ask("", "Before")
	h.Equal(t, "a member's default", c.ann.View("tasks", old.Task).Str("agent"), agent)
	c.model.Run("Park", h.Use("lab__write", "{}"), h.Reply{Text: "Done"})
	parked := c.ann.Send("", "Park")
	call := c.ann.AwaitPending(parked.Task).Str("id")
	gate := h.NewGate(0)
	c.model.Run("Run", h.Reply{Tools: []h.ToolUse{{Name: "lab__read", Arguments: "{}"}}, Gate: gate}, h.Reply{Text: "Done"})
	running := c.ann.Send("", "Run")
	queued := c.ann.Send(running.Session, "Next")
	c.model.AwaitCall("Run", 1)

	c.admin.Update("groups", group, h.Fields{"members-": c.ann.ID}).OK()
	calls := len(c.model.Calls())
	gate.Open()
	c.ann.Decide(call, true).OK()
	for _, sent := range []h.Sent{parked, running, queued} {
		h.Eventually(t, "the reply to fail", func() bool {
			return strings.Contains(c.ann.Status(sent.Task).Str("error"), "may no longer use")
		})
	}
	refusal := c.ann.Create("messages", h.Fields{"session": old.Session, "content": "After"}).Want(http.StatusBadRequest)
	h.Equal(t, "the refusal", refusal.Str("data.agent.message"), "You may not use this chat's agent; choose another.")
	c.ann.Create("tasks", h.Fields{"continues": old.Task}).Want(http.StatusBadRequest)
	h.Equal(t, "calls after leaving", len(c.model.Calls()), calls)
	h.Equal(t, "tools that ran", len(tools.Runs()), 1) // the one that was asked for before
	h.Equal(t, "the old chat's messages", c.ann.Transcript(old.Session).Num("items.#"), 2)
	c.ann.Create("messages", h.Fields{"session": old.Session, "content": "After", "agent": c.agent}).OK()

	// Without its only group, the agent would be everyone's.
	c.admin.Delete("groups", group).Want(http.StatusBadRequest)
	other := c.admin.Create("groups", h.Fields{"name": "Other"}).OK().Str("id")
	c.admin.Create("groups", h.Fields{"name": " other "}).Want(http.StatusBadRequest)
	c.admin.Update("agents", agent, h.Fields{"groups+": other}).OK()
	c.admin.Delete("groups", group).OK()
	c.server.Superuser().Delete("groups", other).Want(http.StatusBadRequest)
	c.bob.View("agents", agent).Want(http.StatusNotFound)
}
