package insight

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// defaultInterval applies when an admin turns batches on and no interval is set.
const defaultInterval = 15 * time.Minute

// ErrNoAgent means that no model is connected. The guide only quotes the manual.
var ErrNoAgent = chat.Invalid("agent", "insights need a model, and none is connected yet")

var errAgentGone = chat.Invalid("agent", "the agent for insights can no longer reply; choose another")

// Settings are an admin's choices. A nil field is one that they have not made.
type Settings struct {
	Enabled *bool `json:"enabled"`
	// Agent is an agent's id, or empty for the default agent.
	Agent *string `json:"agent"`
}

// Status is all that an admin needs in order to know why a chat has insights or none.
type Status struct {
	Enabled bool   `json:"enabled"`
	Agent   string `json:"agent"`
	// Writer is the name of the agent that writes insights, or empty if none can.
	Writer          string    `json:"writer"`
	IntervalSeconds float64   `json:"intervalSeconds"`
	CooldownSeconds float64   `json:"cooldownSeconds"`
	Backlog         Backlog   `json:"backlog"`
	Failures        []Failure `json:"failures"`
	Running         bool      `json:"running"`
	Run             *Run      `json:"run"`
}

// settings returns the admins' choices, or in their place what the server was started with.
func (a *Analyst) settings() (enabled bool, agent string, err error) {
	err = a.chats.App().DB().NewQuery(`SELECT ifnull(enabled, {:enabled}), agent FROM insight_settings`).
		Bind(dbx.Params{"enabled": a.opts.Interval > 0}).Row(&enabled, &agent)
	return enabled, agent, err
}

func (a *Analyst) interval() time.Duration { return cmp.Or(a.opts.Interval, defaultInterval) }

// pick returns the chosen agent or, if none was ever chosen, the default one.
func (a *Analyst) pick(chosen string) (*core.Record, error) {
	agents, err := a.chats.ReplyingAgents()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(agents, func(agent *core.Record) bool {
		return agent.Id == chosen || (chosen == "" && agent.GetBool("default"))
	})
	switch {
	case len(agents) == 0 || agents[0].Id == chat.GuideID:
		return nil, ErrNoAgent
	case i < 0:
		return nil, errAgentGone
	default:
		return agents[i], nil
	}
}

// NoteAgentLost is told of an agent that is about to be deleted, or to lose its provider.
// If insights go by the default agent and this is it, they stop until an admin chooses
// another. The next default may be another company's model, and would be sent every chat.
func NoteAgentLost(tx core.App, agent *core.Record) error {
	if !agent.GetBool("default") || agent.Id == chat.GuideID {
		return nil
	}
	_, err := tx.DB().NewQuery(`UPDATE insight_settings SET agent = {:id} WHERE agent = ''`).Bind(dbx.Params{"id": agent.Id}).Execute()
	return err
}

func (a *Analyst) writer() (*core.Record, error) {
	_, chosen, err := a.settings()
	if err != nil {
		return nil, err
	}
	return a.pick(chosen)
}

// Configure saves the choices that s makes. Turning batches on starts one, and turning them off stops it.
func (a *Analyst) Configure(s Settings) error {
	if s.Agent != nil && *s.Agent != "" {
		_, err := a.pick(*s.Agent)
		if errors.Is(err, errAgentGone) {
			return chat.Invalid("agent", "there is no such agent with a model")
		}
		if err != nil {
			return err
		}
	}
	if s.Enabled != nil && *s.Enabled {
		_, chosen, err := a.settings()
		if err != nil {
			return err
		}
		if _, err := a.pick(*cmp.Or(s.Agent, &chosen)); err != nil {
			return err
		}
	}
	_, err := a.chats.App().DB().NewQuery(`UPDATE insight_settings SET enabled = ifnull({:enabled}, enabled), agent = ifnull({:agent}, agent)`).
		Bind(dbx.Params{"enabled": s.Enabled, "agent": s.Agent}).Execute()
	switch {
	case err != nil || s.Enabled == nil:
		return err
	case *s.Enabled:
		return a.Start()
	default:
		a.Stop()
		return nil
	}
}

// Retry ends the wait of all chats that have failed, for when the cause has been mended.
func (a *Analyst) Retry() error {
	_, err := a.chats.App().DB().NewQuery(`UPDATE sessions SET summaryRetryAt = '' WHERE summaryRetryAt != ''`).Execute()
	return err
}

// Schedule starts a batch at every interval while batches are on, until ctx ends.
func (a *Analyst) Schedule(ctx context.Context) {
	// The first comes early, or a server that restarts often would never get to it.
	for pause := min(a.interval(), time.Minute); ; pause = a.interval() {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		enabled, _, err := a.settings()
		if err == nil && enabled {
			err = a.Start()
		}
		if err != nil && !errors.Is(err, ErrNoAgent) {
			a.chats.App().Logger().Error("The insight batch did not start", "error", err)
		}
	}
}

// Status reports on the settings, the backlog and the latest batch.
func (a *Analyst) Status() (Status, error) {
	s := Status{IntervalSeconds: a.interval().Seconds(), CooldownSeconds: a.opts.Cooldown.Seconds()}
	// The run is read first, so that the backlog has all that a finished run wrote.
	a.update(func() {
		if s.Running = a.stopRun != nil; a.run != nil {
			s.Run = new(*a.run)
		}
	})
	enabled, chosen, err := a.settings()
	if err != nil {
		return s, err
	}
	s.Enabled, s.Agent = enabled, chosen
	agent, err := a.pick(chosen)
	if err == nil {
		s.Writer = agent.GetString("name")
	} else if !errors.Is(err, ErrNoAgent) && !errors.Is(err, errAgentGone) {
		return s, err
	}
	if s.Backlog, err = a.backlog(); err != nil {
		return s, err
	}
	s.Failures, err = a.failures()
	return s, err
}
