package movein

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const maxAgentName = 190

// moveModels adds the shared agents first, since members' own are based on them.
func (m *move) moveModels(ctx context.Context) error {
	here, err := m.agentsToFollow()
	if err != nil {
		return err
	}
	isBase := map[string]bool{}
	for _, model := range m.team.Models {
		isBase[model.Base] = isBase[model.Base] || m.isOwn(model)
	}
	for _, own := range []bool{false, true} {
		for _, model := range m.team.Models {
			if m.isOwn(model) != own {
				continue
			}
			if err := cmp.Or(ctx.Err(), m.moveModel(model, isBase[model.ID], here)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isOwn reports whether a preset becomes a member's own agent.
func (m *move) isOwn(model *webui.Model) bool {
	return model.Private && model.Base != "" && !m.team.IsAdmin(model.Author)
}

func (m *move) moveModel(model *webui.Model, isBase bool, here []*agent.Agent) error {
	// Two Open WebUIs may well have a model of the same id, but not of the same author.
	key, count := keyOf("model", model.Author, model.ID), &m.report.Agents
	id, known, err := m.earlier(agent.Agents, key)
	instructions, unknown := webui.InstructionsText(model.Instructions)
	var reason string
	switch {
	case err != nil:
		return err
	case known:
		m.report.countEarlier(count, "agents", id)
		m.agents[model.ID] = id
		return nil
	case model.Disabled:
		reason = "it is turned off"
	case model.Hidden && !isBase:
		reason = "it is hidden from the list of models"
	case m.isOwn(model) && m.people[model.Author] == nil:
		reason = "it is private, and its author has no account here"
	case utf8.RuneCountInString(instructions) > maxInstructions:
		reason = "its system prompt has more than 100,000 characters"
	}
	if reason != "" {
		m.report.skip(count, "model", model.Name, reason)
		return nil
	}

	a, err := records.New[agent.Agent](m.app)
	if err != nil {
		return err
	}
	a.SetName(cmp.Or(clip(model.Name, maxAgentName), "Unnamed"))
	a.SetInstructions(instructions)
	if m.isOwn(model) {
		m.fillOwn(a, model)
	} else {
		err = m.fillShared(a, model, key, here)
	}
	if err == nil {
		m.agents[model.ID], err = m.add(key, func(tx core.App) (string, error) { return save(tx, a) })
	}
	if err != nil {
		return m.report.skipRefused(count, "model", model.Name, err)
	}
	count.Added++
	if len(unknown) > 0 {
		m.report.note("Chatkeep does not fill in these variables in the instructions of %q: %s",
			a.Name(), quoteAll(unknown))
	}
	if len(model.LeftOut) > 0 {
		m.report.leaveOut("these settings of the model %.200q: %s", model.Name, quoteAll(model.LeftOut))
	}
	return nil
}

func (m *move) fillOwn(a *agent.Agent, model *webui.Model) {
	author := m.people[model.Author]
	a.SetOwner(author.ID)
	if base := m.team.Model(model.Base); base != nil && !m.isOwn(base) {
		a.SetBase(m.agents[base.ID])
	}
	if a.Base() == "" {
		m.report.note("the model behind %q is no agent here, so %q must choose another for it to reply",
			a.Name(), author.email)
	}
	// An own agent takes these from its base.
	model.LeftOut = append(model.LeftOut, slices.Sorted(maps.Keys(model.Options))...)
	if model.MaxTokens > 0 {
		model.LeftOut = append(model.LeftOut, "max_tokens")
	}
}

func (m *move) fillShared(a *agent.Agent, model *webui.Model, key string, here []*agent.Agent) error {
	a.SetModel(model.Upstream)
	a.SetMaxTokens(model.MaxTokens)
	if len(model.Options) > 0 {
		a.SetOptions(model.Options)
	}
	if err := m.chooseProvider(a, model, here); err != nil {
		return err
	}
	if model.Narrowed {
		m.report.note("%q is only for those who could also use its base model, %.200q", a.Name(), model.Base)
	}
	if model.Audience.Everyone {
		return nil
	}
	groups, err := m.groupsFor(model.Audience, key, a.Name())
	if len(groups) == 0 && err == nil {
		groups = make([]string, 1)
		groups[0], err = m.adminsOnly()
	}
	a.SetGroups(groups)
	return problem.Wrap(err, "choose its groups")
}
