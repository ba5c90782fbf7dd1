package webui

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxChain bounds the walk from a preset to the model that it is finally based on.
const maxChain = 20

// Model is a preset, or the settings that an admin gave a connection's model.
type Model struct {
	ID, Author, Name string
	// Base is the id of the model that a preset is based on. It is empty for a connection's own model.
	Base string
	// Upstream is the model's name at its connection. Connection is nil if the data does not say which that is.
	Upstream   string
	Connection *Connection

	Instructions string
	MaxTokens    int
	// Options are those of its parameters that are fields of a request.
	Options map[string]jsontext.Value
	// Knowledge and Files are the ids of what it draws on.
	Knowledge, Files []string
	// LeftOut names its settings that have no place in Chatkeep.
	LeftOut []string

	Audience Audience
	// Private means that its author shared it with nobody.
	Private bool
	// Narrowed means that some whom it was shared with could not use its base, and so not the preset either.
	Narrowed         bool
	Disabled, Hidden bool
}

var requestFields = []string{
	"temperature", "top_p", "top_k", "min_p", "seed", "stop",
	"frequency_penalty", "presence_penalty", "reasoning_effort", "num_ctx",
}

// pluginLists name the code that a model runs in Open WebUI.
var pluginLists = []struct{ key, name string }{
	{"toolIds", "tools"}, {"filterIds", "filters"}, {"actionIds", "actions"}, {"skillIds", "skills"},
}

// Model returns the model with this id, or nil.
func (t *Team) Model(id string) *Model { return t.models[id] }

func (s *Source) readModels(ctx context.Context, team *Team) error {
	team.models = map[string]*Model{}
	err := s.each(ctx, "model", "id user_id name base_model_id params meta is_active access_control", func(r row) {
		shared := s.sharedWith(team, "model", r)
		m := &Model{
			ID: r.text("id"), Author: r.text("user_id"), Name: cmp.Or(r.text("name"), r.text("id")),
			Base: r.text("base_model_id"), Disabled: r.isOff("is_active"),
			Audience: shared.With(r.text("user_id")), Private: shared.IsEmpty(),
		}
		m.readParams(r.json("params"))
		m.readMeta(r.json("meta"))
		team.Models, team.models[m.ID] = append(team.Models, m), m
	})
	if err != nil {
		return err
	}
	settings, err := s.readSettings(ctx)
	if err != nil {
		return err
	}
	for _, m := range team.Models {
		m.Connection, m.Upstream = settings.connectionOf(team.followBases(m))
	}

	rank := func(m *Model) int {
		switch {
		case !m.Audience.Everyone:
			return 2
		case m.ID != settings.defaultModel:
			return 1
		default:
			return 0
		}
	}
	slices.SortStableFunc(team.Models, func(a, b *Model) int { return rank(a) - rank(b) })
	return nil
}

// followBases returns the id of the connection's model behind m. Since the schema has had grants, a preset
// is only for those who can use each of its bases, and a base without settings is for admins.
func (t *Team) followBases(m *Model) (id string) {
	shared := m.Audience
	id = m.ID
	for link, depth := m, 0; link != nil && link.Base != "" && depth < maxChain; depth++ {
		id, link = link.Base, t.models[link.Base]
		switch {
		case t.grants == nil:
		case link == nil || link.Disabled:
			m.Audience = Audience{}
		default:
			m.Audience = t.intersect(m.Audience, link.Audience)
		}
	}
	m.Narrowed = !t.Covers(m.Audience, shared)
	return id
}

func (m *Model) readParams(params gjson.Result) {
	m.Options = map[string]jsontext.Value{}
	for key, value := range params.ForEach {
		switch name := kept(key); {
		case !holdsSomething(value):
		case name == "system":
			m.Instructions = kept(value)
		case name == "max_tokens":
			m.MaxTokens = int(max(value.Int(), 0)) // below zero is no limit
		case slices.Contains(requestFields, name) && jsontext.Value(value.Raw).IsValid():
			m.Options[name] = jsontext.Value(value.Raw)
		default:
			m.LeftOut = append(m.LeftOut, name)
		}
	}
}

func (m *Model) readMeta(meta gjson.Result) {
	m.Hidden = meta.Get("hidden").Bool()
	for _, list := range pluginLists {
		if holdsSomething(meta.Get(list.key)) {
			m.LeftOut = append(m.LeftOut, list.name)
		}
	}
	for _, item := range meta.Get("knowledge").Array() {
		switch id, kind := kept(item.Get("id")), item.Get("type").Str; {
		case kind == "file":
			m.Files = append(m.Files, id)
		case id != "" && (kind == "collection" || kind == ""):
			m.Knowledge = append(m.Knowledge, id)
		default:
			m.LeftOut = append(m.LeftOut, strings.TrimSpace("attached "+cmp.Or(kind, "collection")))
		}
	}
}
