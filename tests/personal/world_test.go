// Package personal tests own agents, saved prompts and variables, through the built binary.
package personal

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// world is a server with two members, and a shared agent named Support beside the default one.
type world struct {
	*testing.T
	server          *h.Server
	model           *h.Model
	admin, ann, bob *h.Client
	base, provider  string
}

func start(t *testing.T) world {
	t.Parallel()
	w := world{T: t, model: h.NewModel(t)}
	w.server = h.Start(t, w.model.Env())
	w.admin, w.ann, w.bob = w.server.Owner(), w.server.Member(), w.server.Member()
	w.provider = w.admin.List("providers", "").Str("items.0.id")
	w.base = w.admin.Create("agents", h.Fields{
		"name": "Support", "slug": "customersupport", "provider": w.provider, "model": "small",
		"instructions": "Stay on topic.", "maxTokens": 100,
	}).OK().Str("id")
	return w
}

// addOwn makes an agent of Ann's on Support.
func (w world) addOwn(more h.Fields) h.Response {
	fields := h.Fields{"name": "Secret tutor", "base": w.base, "instructions": "Teach."}
	maps.Copy(fields, more)
	return w.ann.Create("agents", fields)
}

func send(user *h.Client, agent string) h.Response {
	return user.Create("messages", h.Fields{"agent": agent, "content": "Where do herons nest?"})
}

// ask returns the request that the model gets for a message to an agent.
func (w world) ask(user *h.Client, agent string) *h.Call {
	w.Helper()
	status := user.Wait(send(user, agent).OK().Str("task"))
	w.equal("the reply's status", status.Str("status")+status.Str("error"), "completed")
	calls := w.model.Calls()
	return calls[len(calls)-1]
}

func (w world) addGroup(members ...string) string {
	return w.admin.Create("groups", h.Fields{"name": h.NewID(), "members": members}).OK().Str("id")
}

func (w world) equal(what string, got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// whoSees names the clients to whom a path shows a text.
func whoSees(path, text string, names string, clients ...*h.Client) string {
	var who []string
	for i, name := range strings.Fields(names) {
		if strings.Contains(clients[i].Get(path).Body, text) {
			who = append(who, name)
		}
	}
	return strings.Join(who, " ")
}
