package agent

import (
	"encoding/json"
	"sync"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/model"
)

// providerMemories holds what has been learned of each provider since it was last saved.
type providerMemories struct {
	mu   sync.Mutex
	byID map[string]providerMemory
}

type providerMemory struct {
	updated string
	*model.Memory
}

func (m *providerMemories) of(app core.App, provider *Provider) *model.Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	id, updated := provider.Id, provider.Updated()
	if known, ok := m.byID[id]; ok && known.updated == updated {
		return known.Memory
	}
	if m.byID == nil {
		m.byID = map[string]providerMemory{}
	}
	memory := model.NewMemory(provider.Withdrawn(), func(withdrawn map[string][]string) {
		if err := saveWithdrawn(app, id, updated, withdrawn); err != nil {
			app.Logger().Warn("The fields that a provider refuses could not be saved", "provider", id, "error", err)
		}
	})
	m.byID[id] = providerMemory{updated, memory}
	return memory
}

// saveWithdrawn is no edit, so it leaves the record's date alone. It does nothing if there has been one meanwhile.
func saveWithdrawn(app core.App, id, updated string, withdrawn map[string][]string) error {
	encoded, err := json.Marshal(withdrawn)
	if err != nil {
		return err
	}
	unedited := dbx.HashExp{"id": id, "updated": updated}
	_, err = app.DB().Update(Providers, dbx.Params{"withdrawn": string(encoded)}, unedited).Execute()
	return err
}
