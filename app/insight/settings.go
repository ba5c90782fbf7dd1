package insight

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
)

// defaultInterval applies when an admin turns batches on and no interval is set.
const defaultInterval = 15 * time.Minute

// ErrNoAgent means that no model is connected. The guide only quotes the manual.
var ErrNoAgent = problem.Invalid("agent", "insights need a model, and none is connected yet")

var errAgentGone = problem.Invalid("agent", "the agent for insights can no longer reply; choose another")

// Settings are an admin's choices. A nil field is one that they have not made.
type Settings struct {
	Enabled *bool `json:"enabled"`
	// Agent is an agent's id, or empty for the default agent.
	Agent *string `json:"agent"`
}

// settings returns the admins' choices, or in their place what the server was started with.
func (a *Analyst) settings() (enabled bool, agentID string, err error) {
	err = a.app.DB().NewQuery(`SELECT ifnull(enabled, {:enabled}), agent FROM insight_settings`).
		Bind(dbx.Params{"enabled": a.opts.Interval > 0}).Row(&enabled, &agentID)
	return enabled, agentID, problem.Wrap(err, "read the settings of insights")
}

func (a *Analyst) interval() time.Duration { return cmp.Or(a.opts.Interval, defaultInterval) }

// findWriter returns the chosen agent or, if none was ever chosen, the default one.
func (a *Analyst) findWriter(chosen string) (*agent.Agent, error) {
	agents, err := agent.Replying(a.app)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(agents, func(candidate *agent.Agent) bool {
		return candidate.Id == chosen || (chosen == "" && candidate.Default())
	})
	switch {
	case len(agents) == 0 || agents[0].Id == agent.GuideID:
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
func NoteAgentLost(tx core.App, lost *agent.Agent) error {
	if !lost.Default() || lost.Id == agent.GuideID {
		return nil
	}
	_, err := tx.DB().NewQuery(`UPDATE insight_settings SET agent = {:id} WHERE agent = ''`).
		Bind(dbx.Params{"id": lost.Id}).Execute()
	return problem.Wrap(err, "note the lost agent in the settings of insights")
}

// writer returns the agent that writes insights.
func (a *Analyst) writer() (*agent.Agent, error) {
	_, chosen, err := a.settings()
	if err != nil {
		return nil, err
	}
	return a.findWriter(chosen)
}

// Configure saves the choices that s makes. Turning batches on starts one, and turning them off stops it.
func (a *Analyst) Configure(login *core.Record, s Settings) error {
	if err := a.checkSettings(s); err != nil {
		return err
	}
	const update = `UPDATE insight_settings SET enabled = ifnull({:enabled}, enabled), agent = ifnull({:agent}, agent)`
	err := audit.RecordWith(a.app, login, audit.Event{Action: "insights.update"}, func(tx core.App) error {
		_, err := tx.DB().NewQuery(update).Bind(dbx.Params{"enabled": s.Enabled, "agent": s.Agent}).Execute()
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("save the settings of insights: %w", err)
	case s.Enabled == nil:
		return nil
	case *s.Enabled:
		return a.Start()
	default:
		a.Stop()
		return nil
	}
}

// checkSettings refuses an agent that cannot reply, and batches without one that can.
func (a *Analyst) checkSettings(s Settings) error {
	if s.Agent != nil && *s.Agent != "" {
		_, err := a.findWriter(*s.Agent)
		if errors.Is(err, errAgentGone) {
			return problem.Invalid("agent", "there is no such agent with a model")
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
		if _, err := a.findWriter(*cmp.Or(s.Agent, &chosen)); err != nil {
			return err
		}
	}
	return nil
}

// Retry ends the wait of all chats that have failed, for when the cause has been fixed.
func (a *Analyst) Retry() error { return a.chats.ClearSummaryRetries() }
