package model

import (
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// Memory is what calls have learned of one provider, as it is set up now. A nil Memory keeps nothing.
type Memory struct {
	mu        sync.Mutex
	withdrawn map[string][]string
	save      func(withdrawn map[string][]string)

	server      serverKind
	serverUntil time.Time
	asking      singleflight.Group
}

// NewMemory starts from the fields that each model has refused before. It hands them to save whenever they grow.
func NewMemory(withdrawn map[string][]string, save func(withdrawn map[string][]string)) *Memory {
	m := &Memory{withdrawn: map[string][]string{}, save: save}
	maps.Copy(m.withdrawn, withdrawn)
	return m
}

func (m *Memory) withdrawnFor(model string) []string {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.withdrawn[model])
}

func (m *Memory) withdraw(model string, fields []string) {
	if m == nil || len(fields) == 0 {
		return
	}
	m.mu.Lock()
	all := slices.Concat(m.withdrawn[model], fields)
	slices.Sort(all)
	m.withdrawn[model] = slices.Compact(all)
	copied := maps.Clone(m.withdrawn)
	m.mu.Unlock()
	m.save(copied) // if an older copy overtakes it, a field is only learned again after a restart
}

// knownServer reports false if the server has yet to be asked what it is, or is due to be asked again.
func (m *Memory) knownServer() (serverKind, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.server, time.Now().Before(m.serverUntil)
}

func (m *Memory) setServer(kind serverKind, validFor time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.server, m.serverUntil = kind, time.Now().Add(validFor)
}
