package ingest

import (
	"crypto/rand"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// keyPrefix lets people and secret scanners tell what a key is.
const keyPrefix = "ck_agent_"

// Key is what can be known of an agent's key. Only its hash is stored.
type Key struct {
	Agent   string         `json:"agent"`
	Created types.DateTime `json:"created"`
}

// IssueKey returns a new key for an agent, in place of the one before.
func IssueKey(app core.App, agentID string) (string, error) {
	if agentID == agent.GuideID {
		return "", problem.Invalid("id", "the guide is built in, and reports nothing")
	}
	key := keyPrefix + rand.Text()
	result, err := app.DB().NewQuery(`
		REPLACE INTO agent_keys SELECT id, {:hash}, {:now} FROM agents WHERE id = {:agent} AND owner = ''`).
		Bind(dbx.Params{"agent": agentID, "hash": security.SHA256(key), "now": types.NowDateTime()}).Execute()
	if err != nil {
		return "", fmt.Errorf("store the agent's key: %w", err)
	}
	if issued, _ := result.RowsAffected(); issued == 0 {
		return "", problem.ErrNotFound
	}
	return key, nil
}

// RevokeKey leaves an agent without a key.
func RevokeKey(app core.App, agentID string) error {
	_, err := app.DB().Delete("agent_keys", dbx.HashExp{"agent": agentID}).Execute()
	return problem.Wrap(err, "revoke the agent's key")
}

// Keys lists the keys that are in force.
func (s *Service) Keys() ([]Key, error) {
	keys := []Key{}
	err := s.db.app.DB().Select("agent", "created").From("agent_keys").All(&keys)
	return keys, problem.Wrap(err, "list the agents' keys")
}

// AgentOf returns the agent whose key this is, or problem.ErrNotFound.
func (s *Service) AgentOf(key string) (*agent.Agent, error) {
	hash := dbx.Params{"hash": security.SHA256(key)}
	hasKey := dbx.NewExp("id = (SELECT agent FROM agent_keys WHERE hash = {:hash})", hash)
	return records.First[agent.Agent](s.db.app, hasKey)
}
