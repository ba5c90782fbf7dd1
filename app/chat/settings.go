package chat

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Settings are what a program has asked of one reply. No later task inherits them.
type Settings struct {
	// Instructions follow the agent's.
	Instructions string `json:"instructions,omitempty"`
	// Functions are tools that the caller runs. A reply that calls one ends there.
	Functions []model.Tool  `json:"functions,omitempty"`
	Choices   model.Choices `json:"choices,omitzero"`
	// User is the caller's own name for the person who asks.
	User string `json:"user,omitempty"`
	// CanAsk says that the caller can approve tool calls. If not, one that needs approval is denied at once.
	CanAsk bool `json:"canAsk,omitempty"`
	// Truncate allows old turns and images to be left out. If not, a history that does not fit fails the reply.
	Truncate bool `json:"truncate,omitempty"`
	// OnlyFunctions takes the agent's own tools off the offer.
	OnlyFunctions bool `json:"onlyFunctions,omitempty"`
	// MaxToolCalls is how often the agent's own tools may be called. Zero sets no limit.
	MaxToolCalls int `json:"maxToolCalls,omitempty"`
	// AlwaysAsk are the tool servers whose every call needs approval, whatever their own setting.
	AlwaysAsk []string `json:"alwaysAsk,omitempty"`
}

// saveSettings returns the digest by which a task names its settings. A program
// sends the same ones with every turn, so a chat holds equal ones once.
func (e *Edit) saveSettings(settings Settings) (digest string, err error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return "", fmt.Errorf("encode the reply's settings: %w", err)
	}
	digest = fmt.Sprintf("%.16x", sha256.Sum256(encoded))
	_, err = e.app.DB().NewQuery(`INSERT OR IGNORE INTO task_settings VALUES ({:session}, {:digest}, {:settings})`).
		Bind(dbx.Params{"session": e.Session.Id, "digest": digest, "settings": string(encoded)}).Execute()
	return digest, problem.Wrap(err, "save the reply's settings")
}

// SettingsOf returns a task's settings, or nil if it was not made by Submit.
func (s *Store) SettingsOf(task *Task) (settings *Settings, err error) {
	if !task.HasSettings() {
		return nil, nil
	}
	var encoded string
	err = s.app.DB().NewQuery(`SELECT settings FROM task_settings WHERE session = {:session} AND digest = {:digest}`).
		Bind(dbx.Params{"session": task.Session(), "digest": task.settings()}).Row(&encoded)
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &settings)
	}
	return settings, problem.Wrap(err, "read the reply's settings")
}
