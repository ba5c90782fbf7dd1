package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// Providers gain APIs, presets, an automatic way to continue, and a memory of the fields
// that their models refuse. Agents gain tools.
func init() {
	migrations.Register(func(app core.App) error {
		providers, err := app.FindCollectionByNameOrId("providers")
		if err != nil {
			return fmt.Errorf("find providers: %w", err)
		}
		api := providers.Fields.GetByName("api").(*core.SelectField)
		api.Values = append(api.Values, "responses", "ollama")
		preset := providers.Fields.GetByName("preset").(*core.SelectField)
		preset.Values = append(preset.Values, "mistral", "groq", "azure", "lmstudio")
		continuation := providers.Fields.GetByName("continue").(*core.SelectField)
		continuation.Values = append(continuation.Values, "auto")
		providers.Fields.Add(&core.JSONField{Name: "withdrawn"})
		if err := app.Save(providers); err != nil {
			return fmt.Errorf("save providers: %w", err)
		}

		agents, err := app.FindCollectionByNameOrId("agents")
		if err != nil {
			return fmt.Errorf("find agents: %w", err)
		}
		agents.Fields.Add(
			&core.JSONField{Name: "tools", MaxSize: 64 << 10},
			&core.NumberField{Name: "maxSteps", OnlyInt: true, Min: new(0.0), Max: new(1000.0)},
		)
		if err := app.Save(agents); err != nil {
			return fmt.Errorf("save agents: %w", err)
		}
		if _, err := app.DB().NewQuery(`UPDATE agents SET tools = '[]', maxSteps = 25`).Execute(); err != nil {
			return fmt.Errorf("give agents their defaults: %w", err)
		}

		// The Ollama preset saved this guess with every agent. Ollama is now asked.
		_, err = app.DB().NewQuery(`UPDATE agents SET contextSize = 0
			WHERE contextSize = 4096 AND provider IN (SELECT id FROM providers WHERE preset = 'ollama')`).Execute()
		if err != nil {
			return fmt.Errorf("forget the guessed context size: %w", err)
		}
		return nil
	}, nil)
}
