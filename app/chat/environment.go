package chat

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/config"
)

// The provider and the agent that the environment defines.
const (
	environmentProviderID = "settings0000000"
	environmentAgentID    = "default00000000"
)

// fromEnvironment is the field that maps each field which the environment sets to its variable.
const fromEnvironment = "fromEnvironment"

// modelSetting is a variable, and the field that it sets if it is given.
type modelSetting struct {
	field, variable string
	value           any // the variable's default, if it is not given
	given           bool
}

// ApplyModelSettings keeps a provider and an agent in step with the model in the settings.
// What the settings do not cover stays as admins have set it, the default agent included.
// Without such a model, the two become ordinary records.
func (s *Store) ApplyModelSettings(c config.Config) error {
	return s.Transact(func(tx *Store) error {
		provider, err := tx.findOrNew(Providers, environmentProviderID)
		if err != nil {
			return fmt.Errorf("read the provider: %w", err)
		}
		agent, err := tx.findOrNew(Agents, environmentAgentID)
		if err != nil {
			return fmt.Errorf("read the agent: %w", err)
		}
		if c.Model == "" {
			return tx.releaseFromEnvironment(provider, agent)
		}

		if provider.IsNew() && agent.IsNew() {
			agent.Set("default", true)
		}
		if err := tx.saveEnvironmentProvider(provider, c); err != nil {
			return fmt.Errorf("save the provider: %w", err)
		}
		if err := tx.saveEnvironmentAgent(agent, c); err != nil {
			return fmt.Errorf("save the agent: %w", err)
		}
		return nil
	})
}

func (s *Store) saveEnvironmentProvider(provider *core.Record, c config.Config) error {
	if !sameURL(provider.GetString("url"), c.ModelURL) {
		adminsKey := provider.GetBool("hasKey") && environmentVariables(provider)["key"] == ""
		if adminsKey || hasHeaders(provider) {
			s.app.Logger().Warn("CHATKEEP_MODEL_URL has changed, so the key and headers saved for the old URL were removed")
		}
		provider.Load(Fields{"key": "", "headers": nil})
	}
	setDefault(provider, "name", "From the environment")
	applySettings(provider, []modelSetting{
		{"url", "CHATKEEP_MODEL_URL", c.ModelURL, true},
		{"key", "CHATKEEP_MODEL_KEY", c.ModelKey, c.ModelKey != ""},
		{"api", "CHATKEEP_MODEL_API", c.ModelAPI, config.Given("CHATKEEP_MODEL_API")},
		{"continue", "CHATKEEP_MODEL_CONTINUE", c.ModelContinue, config.Given("CHATKEEP_MODEL_CONTINUE")},
	})
	return s.app.Save(provider)
}

func (s *Store) saveEnvironmentAgent(agent *core.Record, c config.Config) error {
	if agent.GetString("name") == agent.GetString("model") {
		agent.Set("name", c.Model)
	}
	applySettings(agent, []modelSetting{
		{"provider", "CHATKEEP_MODEL_URL", environmentProviderID, true},
		{"model", "CHATKEEP_MODEL", c.Model, true},
		{"contextSize", "CHATKEEP_MODEL_CONTEXT", c.ModelContext, c.ModelContext > 0},
	})
	return s.app.Save(agent)
}

// applySettings sets the fields whose variables are given. A field whose variable was
// given last time, and is not now, goes back to its default.
func applySettings(record *core.Record, settings []modelSetting) {
	before, now := environmentVariables(record), map[string]string{}
	for _, setting := range settings {
		if setting.given || before[setting.field] != "" || record.IsNew() {
			record.Set(setting.field, setting.value)
		}
		if setting.given {
			now[setting.field] = setting.variable
		}
	}
	record.Set(fromEnvironment, now)
}

func (s *Store) releaseFromEnvironment(records ...*core.Record) error {
	for _, record := range records {
		if len(environmentVariables(record)) == 0 {
			continue
		}
		record.Set(fromEnvironment, nil)
		if err := s.app.Save(record); err != nil {
			return fmt.Errorf("hand %s over to the admins: %w", record.GetString("name"), err)
		}
	}
	return s.SettleAgents("")
}

// CheckEnvironmentEdit refuses a change to a field that the next start would undo.
// It also drops a write to the list of those fields.
func CheckEnvironmentEdit(record *core.Record) error {
	stored := record.Original()
	record.Set(fromEnvironment, stored.Get(fromEnvironment))
	variables := environmentVariables(stored)
	changed := ChangedFields(record, stored, slices.Sorted(maps.Keys(variables))...)
	if len(changed) == 0 {
		return nil
	}
	return Invalid(changed[0], "this is set by %s; change that variable and restart the server", variables[changed[0]])
}

// CheckEnvironmentDelete refuses to delete a record that the next start would bring back.
func CheckEnvironmentDelete(record *core.Record) error {
	if len(environmentVariables(record)) == 0 {
		return nil
	}
	return Invalid("id", "this is defined by CHATKEEP_MODEL and CHATKEEP_MODEL_URL; "+
		"to delete it, restart the server without them")
}

func environmentVariables(record *core.Record) map[string]string {
	variables, _ := JSONField[map[string]string](record, fromEnvironment) // only the server writes it
	return variables
}

func (s *Store) findOrNew(collection, id string) (*core.Record, error) {
	record, err := s.find(collection, id)
	if !errors.Is(err, ErrNotFound) {
		return record, err
	}
	record, err = s.NewRecord(collection)
	if err != nil {
		return nil, err
	}
	record.Id = id
	return record, nil
}
