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
		wantResync(ann, change)
	}
}

func TestUsersAndProvidersChangesReachAdminsTabs(t *testing.T) {
	server := h.Start(t)
	owner, admin, ann := server.Owner(), server.Admin(), server.Member()
	for _, change := range []func() h.Response{
		func() h.Response { return ann.Update("users", ann.ID, h.Fields{"name": "Ann"}) },
		func() h.Response { return owner.Delete("users", ann.ID) },
		func() h.Response {
			return owner.Create("providers", h.Fields{"name": "Local", "url": "http://" + h.FreeAddress(t)})
		},
	} {
		wantResync(admin, change)
	}
}

func wantResync(user *h.Client, change func() h.Response) {
	tab := user.Realtime("chat/me")
	defer tab.Close()
	tab.Await("chat/me", map[string]string{"action": "heartbeat"})
	change().OK()
	tab.Await("chat/me", map[string]string{"action": "resync"})
}
