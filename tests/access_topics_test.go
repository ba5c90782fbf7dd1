package tests

import (
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestWhoHearsWhat(t *testing.T) {
	c := newCast(t)
	annsTask, ownerlessTask := "chat/tasks/"+c.annsChat.Task, "chat/tasks/"+c.ownerless.Task
	topics := []string{"chat/me", "chat/all", annsTask, ownerlessTask, "sessions/*", "messages/*", "tasks/*", "feedback/*", "providers/*", "chat/nonsense"}
	visitorsTask := "chat/tasks/" + c.visitorsChat.Task
	topics = append(topics, visitorsTask, "agents/*", "workspaces/*", "users/*", "keys/*", "visitors/*")
	var listeners []*h.Realtime
	for _, user := range c.everyone() {
		listeners = append(listeners, user.Realtime(topics...)) // never refused, or the JS SDK would retry for ever
	}

	c.addBackstage()
	c.owner.Update("providers", c.provider, h.Fields{"name": "Renamed"}).OK()
	c.owner.Create("feedback", h.Fields{"message": c.annsChat.Task, "rating": 1, "comment": adminsOnlySecret}).OK()
	c.server.Superuser().Ask(c.ownerless.Session, ownerlessSecret)
	c.owner.Update("agents", c.agent, h.Fields{"name": "Renamed"}).OK()
	c.owner.Update("users", c.ann.ID, h.Fields{"name": "Renamed"}).OK()
	c.shopKey.Visitor("customer", h.Fields{"name": visitorsSecret, "instructions": backstageSecret})
	newcomer := c.shopKey.Visitor("newcomer")
	newKey := c.ann.Key(nil)
	c.visitor.Ask(c.visitorsChat.Session, visitorsSecret)
	later := c.ann.Ask(c.annsChat.Session, annsSecret)

	heard := func(i int, topic, secret string) bool {
		for _, event := range listeners[i].Events(topic) {
			if strings.Contains(event.Raw, secret) {
				return true
			}
		}
		return false
	}
	const annAndAdmins, admins = "annsKey ann admin owner", "admin owner"
	rows := [][3]string{
		{"chat/me", annsSecret, "annsKey ann"}, {"chat/me", ownerlessSecret, ""}, {"chat/me", backstageSecret, ""},
		{"chat/all", annsSecret, admins}, {"chat/all", ownerlessSecret, admins},
		{annsTask, annsSecret, annAndAdmins}, {annsTask, `"unknown"`, "guest visitor shopKey bob"},
		{ownerlessTask, ownerlessSecret, admins}, {ownerlessTask, `"unknown"`, "guest visitor shopKey annsKey ann bob"},
		{"sessions/*", annsSecret, annAndAdmins}, {"sessions/*", ownerlessSecret, admins},
		{"messages/*", annsSecret, annAndAdmins}, {"messages/*", ownerlessSecret, admins}, {"messages/*", backstageSecret, admins},
		{"tasks/*", later.Task, annAndAdmins}, {"feedback/*", adminsOnlySecret, admins}, {"providers/*", "Renamed", admins},
		{"chat/me", visitorsSecret, "visitor"}, {"chat/all", visitorsSecret, admins},
		{visitorsTask, visitorsSecret, "visitor admin owner"}, {"messages/*", visitorsSecret, "visitor admin owner"},
		{"agents/*", "Renamed", "shopKey annsKey ann bob admin owner"}, {"workspaces/*", backstageSecret, ""},
		{"users/*", "Renamed", annAndAdmins}, {"users/*", visitorsSecret, ""},
		{"keys/*", newKey.KeyID, ""}, {"visitors/*", newcomer.ID, ""},
	}
	// Once all who should have heard have, what is left to check is the silence.
	for _, awaiting := range []bool{true, false} {
		for _, row := range rows {
			for i, name := range castNames {
				switch should := slices.Contains(strings.Fields(row[2]), name); {
				case awaiting && should:
					h.Eventually(t, name+" to hear "+row[1]+" on "+row[0], func() bool { return heard(i, row[0], row[1]) })
				case !awaiting && !should && heard(i, row[0], row[1]):
					t.Errorf("%s heard %q on %s", name, row[1], row[0])
				}
			}
		}
	}
}

func TestDemotedAdminHearsNoMore(t *testing.T) {
	server, _, ann := startChat(t)
	admin := server.Admin()
	realtime := admin.Realtime("chat/all")
	realtime.Await("chat/all", map[string]string{"action": "heartbeat"})
	server.Owner().Update("users", admin.ID, h.Fields{"role": "member"}).OK()

	ann.Ask("", annsSecret)
	h.Eventually(t, "the server to hang up", realtime.Ended)
	for _, event := range realtime.Events("chat/all") {
		if strings.Contains(event.Raw, annsSecret) {
			t.Fatalf("a former admin heard %s", event.Raw)
		}
	}
}
