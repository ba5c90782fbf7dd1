package settings

import (
	"maps"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const envProvider, envAgent = "settings0000000", "default00000000"

func restart(server *h.Server, changes h.Env) {
	server.Stop()
	maps.Copy(server.Env, changes)
	server.Start()
}

func TestAdminsChoicesOutlastARestart(t *testing.T) {
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	owner := server.Owner()
	defaultAgent := func() []string { return owner.List("agents", "default = true").Strs("items.#.id") }
	want(t, "the default at first", defaultAgent(), []string{envAgent})
	chosen := owner.Create("agents", h.Fields{"provider": envProvider, "model": "other", "default": true}).OK().Str("id")
	owner.Update("agents", envAgent, h.Fields{"contextSize": 999}).OK()
	owner.Update("providers", envProvider, h.Fields{
		"key": "sk-admin", "headers": h.Fields{"A": "b"}, "api": "anthropic", "continue": "off",
	}).OK()

	restart(server, h.Env{"CHATKEEP_MODEL": "newer"})
	want(t, "the default", defaultAgent(), []string{chosen})
	want(t, "the agent", owner.View("agents", envAgent).Str("[model,contextSize]"), `["newer",999]`)
	provider := stored(t, server, envProvider, "key, headers, api, continue")
	want(t, "the provider", provider, `sk-admin {"A":"b"} anthropic off`)

	server.Superuser().Delete("agents", envAgent).OK()
	restart(server, h.Env{"CHATKEEP_MODEL_URL": h.NewModel(t).URL})
	want(t, "the default once the agent is back", defaultAgent(), []string{chosen})
	owner.View("agents", envAgent).OK()
	want(t, "secrets at a new URL", owner.View("providers", envProvider).Str("[hasKey,headerNames]"), "[false,[]]")
}

func TestEnvironmentsFieldsRefuseEditsWhileTheyAreSet(t *testing.T) {
	model := h.NewModel(t)
	server := h.Start(t, model.Env(), h.Env{
		"CHATKEEP_MODEL_KEY": "sk-env", "CHATKEEP_MODEL_API": "openai",
		"CHATKEEP_MODEL_CONTINUE": "prefill", "CHATKEEP_MODEL_CONTEXT": "4096",
	})
	owner := server.Owner()
	ids := map[string]string{"providers": envProvider, "agents": envAgent}
	for _, c := range []struct {
		collection, field, variable string
		value                       any
	}{
		{"providers", "url", "CHATKEEP_MODEL_URL", "http://" + h.FreeAddress(t)},
		{"providers", "key", "CHATKEEP_MODEL_KEY", "sk-admin"},
		{"providers", "api", "CHATKEEP_MODEL_API", "anthropic"},
		{"providers", "continue", "CHATKEEP_MODEL_CONTINUE", "off"},
		{"agents", "provider", "CHATKEEP_MODEL_URL", ""},
		{"agents", "model", "CHATKEEP_MODEL", "other"},
		{"agents", "contextSize", "CHATKEEP_MODEL_CONTEXT", 1},
	} {
		id := ids[c.collection]
		shown := owner.Update(c.collection, id, h.Fields{"name": "Renamed", "fromEnvironment": nil}).OK()
		want(t, c.field, shown.Str("fromEnvironment."+c.field), c.variable)
		wantRefusal(t, owner.Update(c.collection, id, h.Fields{c.field: c.value}), c.field, c.variable)
		wantRefusal(t, server.Superuser().Update(c.collection, id, h.Fields{c.field: c.value}), c.field, c.variable)
		wantRefusal(t, owner.Delete(c.collection, id), "id", "CHATKEEP_MODEL")
	}
	wantRefusal(t, owner.Update("providers", envProvider, h.Fields{"clearKey": true}), "key", "CHATKEEP_MODEL_KEY")

	restart(server, h.Env{"CHATKEEP_MODEL_KEY": "", "CHATKEEP_MODEL_CONTINUE": ""})
	want(t, "without their variables", owner.View("providers", envProvider).Str("[hasKey,continue]"), `[false,"auto"]`)

	restart(server, h.Env{"CHATKEEP_MODEL_KEY": "sk-env"})
	restart(server, h.Env{"CHATKEEP_MODEL": "", "CHATKEEP_MODEL_URL": "", "CHATKEEP_MODEL_KEY": ""})
	owner.Ask("", "Hello")
	want(t, "an ordinary provider's key", model.AwaitCall("Hello", 1).Header.Get("Authorization"), "Bearer sk-env")
	owner.Update("agents", envAgent, h.Fields{"model": "other"}).OK()
	owner.Delete("providers", envProvider).OK()
}
