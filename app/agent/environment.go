package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/config"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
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

// ApplyEnvironment keeps a provider and an agent in step with the model in the settings.
// What the settings do not cover stays as admins have set it, the default agent included.
// Without such a model, the two become ordinary records.
func ApplyEnvironment(app core.App, c config.Config) error {
	return app.RunInTransaction(func(tx core.App) error {
		provider, err := findOrNew[Provider](tx, environmentProviderID)
		if err != nil {
			return fmt.Errorf("read the provider: %w", err)
		}
		agent, err := findOrNew[Agent](tx, environmentAgentID)
		if err != nil {
			return fmt.Errorf("read the agent: %w", err)
		}
		if c.Model == "" {
			return releaseFromEnvironment(tx, provider.Record, agent.Record)
		}

		if provider.IsNew() && agent.IsNew() {
			agent.SetDefault(true)
		}
		if err := saveEnvironmentProvider(tx, provider, c); err != nil {
			return fmt.Errorf("save the provider: %w", err)
		}
		if err := saveEnvironmentAgent(tx, agent, c); err != nil {
			return fmt.Errorf("save the agent: %w", err)
		}
		return nil
	})
}

func saveEnvironmentProvider(app core.App, provider *Provider, c config.Config) error {
	if !records.SameURL(provider.URL(), c.ModelURL) {
		adminsKey := provider.HasKey() && environmentVariables(provider.Record)["key"] == ""
		if adminsKey || records.HasHeaders(provider.Record) {
			app.Logger().Warn("CHATKEEP_MODEL_URL has changed, " +
				"so the key and headers saved for the old URL were removed")
		}
		provider.SetKey("")
		provider.SetHeaders(nil)
	}
	provider.SetName(cmp.Or(provider.Name(), "From the environment"))
	applySettings(provider.Record, []modelSetting{
		{"url", "CHATKEEP_MODEL_URL", c.ModelURL, true},
		{"key", "CHATKEEP_MODEL_KEY", c.ModelKey, c.ModelKey != ""},
		{"api", "CHATKEEP_MODEL_API", c.ModelAPI, config.Given("CHATKEEP_MODEL_API")},
		{"continue", "CHATKEEP_MODEL_CONTINUE", c.ModelContinue, config.Given("CHATKEEP_MODEL_CONTINUE")},
	})
	if len(records.Changed(provider.Record, provider.Original(), "url", "key", "api")) > 0 {
		provider.ForgetWithdrawn()
	}
	return app.Save(provider)
}

func saveEnvironmentAgent(app core.App, agent *Agent, c config.Config) error {
	if agent.Name() == agent.Model() {
		agent.SetName(c.Model)
	}
	applySettings(agent.Record, []modelSetting{
		{"provider", "CHATKEEP_MODEL_URL", environmentProviderID, true},
		{"model", "CHATKEEP_MODEL", c.Model, true},
		{"contextSize", "CHATKEEP_MODEL_CONTEXT", c.ModelContext, c.ModelContext > 0},
	})
	return app.Save(agent)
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

func releaseFromEnvironment(app core.App, defined ...*core.Record) error {
	for _, record := range defined {
		if len(environmentVariables(record)) == 0 {
			continue
		}
		record.Set(fromEnvironment, nil)
		if err := app.Save(record); err != nil {
			return fmt.Errorf("hand %s over to the admins: %w", record.Id, err)
		}
	}
	return KeepOneDefault(app, "")
}

// CheckEnvironmentEdit refuses a change to a field that the next start would undo.
// It also drops a write to the list of those fields.
func CheckEnvironmentEdit(record *core.Record) error {
	stored := record.Original()
	record.Set(fromEnvironment, stored.Get(fromEnvironment))
	variables := environmentVariables(stored)
	changed := records.Changed(record, stored, slices.Sorted(maps.Keys(variables))...)
	if len(changed) == 0 {
		return nil
	}
	return problem.Invalid(changed[0],
		"this is set by %s; change that variable and restart the server", variables[changed[0]])
}

// CheckEnvironmentDelete refuses to delete a record that the next start would bring back.
func CheckEnvironmentDelete(record *core.Record) error {
	if len(environmentVariables(record)) == 0 {
		return nil
	}
	return problem.Invalid("id", "this is defined by CHATKEEP_MODEL and CHATKEEP_MODEL_URL; "+
		"to delete it, restart the server without them")
}

func environmentVariables(record *core.Record) map[string]string {
	variables, _ := records.JSON[map[string]string](record, fromEnvironment) // only the server writes it
	return variables
}

func findOrNew[T any, P records.Typed[T]](app core.App, id string) (P, error) {
	record, err := records.ByID[T, P](app, id)
	if !errors.Is(err, problem.ErrNotFound) {
		return record, err
	}
	record, err = records.New[T, P](app)
	if err != nil {
		return nil, err
	}
	record.ProxyRecord().Id = id
	return record, nil
}
