package movein

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/records"
)

// modelFacts are the fields of an agent that hold for any other with its provider and model.
var modelFacts = []string{"provider", "contextSize", "inputPrice", "cachedInputPrice", "outputPrice"}

// agentsToFollow lists the agents whose provider a model of the same name may share. They are for everyone, or
// people would gain a provider that is kept from them. An admin has added their provider, since two of
// Open WebUI's connections may have models of one name.
func (m *move) agentsToFollow() ([]*agent.Agent, error) {
	return records.All[agent.Agent](m.app, dbx.NewExp(`
		owner = '' AND provider != '' AND json_array_length(groups) = 0
		AND provider NOT IN (SELECT record FROM moved_in WHERE record != '')`), "rowid")
}

// chooseProvider prefers that of an agent here with the same model, which is known to work from this machine.
func (m *move) chooseProvider(a *agent.Agent, model *webui.Model, here []*agent.Agent) error {
	twin := slices.IndexFunc(here, func(other *agent.Agent) bool { return other.Model() == model.Upstream })
	if twin >= 0 {
		for _, field := range modelFacts {
			a.SetRaw(field, here[twin].GetRaw(field))
		}
		m.report.note("%q replies through the same provider as %q", a.Name(), here[twin].Name())
		return nil
	}

	provider, err := m.providerOf(model.Connection)
	a.SetProvider(provider)
	if provider == "" {
		m.report.note("the provider of the model %.200q is not known, so %q replies once an admin has chosen one",
			model.Upstream, a.Name())
	} else {
		m.report.note("%q replies through %.200q", a.Name(), hostOf(model.Connection.URL))
	}
	return err
}

// providerOf returns the id of a connection's provider, which it adds if need be, or "" if it can have none.
func (m *move) providerOf(c *webui.Connection) (string, error) {
	if id, seen := m.providers[c]; seen || c == nil {
		return id, nil
	}
	provider, err := newProvider(m.app, c)
	if err == nil {
		m.providers[c], err = m.findOrAddProvider(provider)
	}
	if err != nil {
		m.providers[c] = ""
		return "", m.report.skipRefused(&m.report.Providers, "connection to", hostOf(c.URL), err)
	}
	return m.providers[c], nil
}

func newProvider(app core.App, c *webui.Connection) (*agent.Provider, error) {
	provider, err := records.New[agent.Provider](app)
	if err != nil {
		return nil, err
	}
	provider.SetName(clip(hostOf(c.URL), maxAgentName))
	provider.SetURL(c.URL)
	provider.SetKey(c.Key)
	provider.SetHeaders(c.Headers)
	switch {
	case c.Ollama:
		provider.SetAPI("ollama")
	case c.Responses:
		provider.SetAPI("responses")
	case hostOf(c.URL) == "api.anthropic.com":
		provider.SetAPI("anthropic")
	}
	return provider, agent.PrepareProvider(provider)
}

func (m *move) findOrAddProvider(provider *agent.Provider) (string, error) {
	headers, err := provider.Headers()
	if err != nil {
		return "", err
	}
	// Connections with one URL and key may still differ: a gateway chooses a vendor by a header.
	key := keyOf("connection", provider.URL(), provider.Key(), provider.API(), fmt.Sprintf("%q", headers))
	count := &m.report.Providers
	id, known, err := m.earlier(agent.Providers, key)
	if known || err != nil {
		m.report.countEarlier(count, "providers", id)
		return id, err
	}
	all, err := records.All[agent.Provider](m.app, nil, "rowid")
	if err != nil {
		return "", err
	}
	if same := slices.IndexFunc(all, func(p *agent.Provider) bool { return isSameLogin(p, provider) }); same >= 0 {
		count.Existing++
		return all[same].Id, nil
	}
	id, err = m.add(key, func(tx core.App) (string, error) { return save(tx, provider) })
	if err == nil {
		count.Added++
	}
	return id, err
}

func isSameLogin(a, b *agent.Provider) bool {
	headersA, errA := a.Headers()
	headersB, errB := b.Headers()
	return records.SameURL(a.URL(), b.URL()) && a.Key() == b.Key() && a.API() == b.API() &&
		errors.Join(errA, errB) == nil && maps.Equal(headersA, headersB)
}

// hostOf is the part of a URL that holds no secret.
func hostOf(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" {
		return "an invalid address"
	}
	return parsed.Host
}
