// Package settings tests what admins and users configure: providers, agents and accounts.
package settings

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAgentsChangesReachOpenTabs(t *testing.T) {
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	owner, ann := server.Owner(), server.Member()
	provider := owner.Create("providers", h.Fields{"name": "Local", "url": model.URL}).OK().Str("id")
	agent := h.NewID()

	for _, change := range []func() h.Response{
		func() h.Response {
			return owner.Create("agents", h.Fields{"id": agent, "provider": provider, "model": "m"})
		},
		func() h.Response { return owner.Update("agents", agent, h.Fields{"name": "Renamed"}) },
		func() h.Response { return owner.Update("agents", agent, h.Fields{"default": true}) },
		func() h.Response { return owner.Delete("providers", provider) },
		func() h.Response { return owner.Delete("agents", agent) },
	} {
		tab := ann.Realtime("chat/me")
		tab.Await("chat/me", map[string]string{"action": "heartbeat"})
		change().OK()
		tab.Await("chat/me", map[string]string{"action": "resync"})
		tab.Close()
	}
}
