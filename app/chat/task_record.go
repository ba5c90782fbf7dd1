package chat

import (
	"cmp"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// Task is the work on one reply. It ends in an assistant message with the same id.
type Task struct{ core.BaseRecordProxy }

// AsTask gives a record of Tasks its type.
func AsTask(record *core.Record) *Task { return records.As[Task](record) }

func (*Task) CollectionName() string { return Tasks }

func (t *Task) Session() string             { return t.GetString("session") }
func (t *Task) Owner() string               { return t.GetString("owner") }
func (t *Task) Prompt() string              { return t.GetString("prompt") }
func (t *Task) Continues() string           { return t.GetString("continues") }
func (t *Task) Agent() string               { return t.GetString("agent") }
func (t *Task) Provider() string            { return t.GetString("provider") }
func (t *Task) Model() string               { return t.GetString("model") }
func (t *Task) Status() string              { return t.GetString("status") }
func (t *Task) Failure() string             { return t.GetString("error") }
func (t *Task) Attempts() int               { return t.GetInt("attempts") }
func (t *Task) Restarts() int               { return t.GetInt("restarts") }
func (t *Task) CompletedAt() types.DateTime { return t.GetDateTime("completedAt") }
func (t *Task) Created() types.DateTime     { return t.GetDateTime("created") }

func (t *Task) SetSession(v string)             { t.SetRaw("session", v) }
func (t *Task) SetOwner(v string)               { t.SetRaw("owner", v) }
func (t *Task) SetPrompt(v string)              { t.SetRaw("prompt", v) }
func (t *Task) SetContinues(v string)           { t.SetRaw("continues", v) }
func (t *Task) SetAgent(v string)               { t.SetRaw("agent", v) }
func (t *Task) SetProvider(v string)            { t.SetRaw("provider", v) }
func (t *Task) SetModel(v string)               { t.SetRaw("model", v) }
func (t *Task) SetStatus(v string)              { t.SetRaw("status", v) }
func (t *Task) SetFailure(v string)             { t.SetRaw("error", v) }
func (t *Task) SetAttempts(v int)               { t.SetRaw("attempts", float64(v)) }
func (t *Task) SetCompletedAt(v types.DateTime) { t.SetRaw("completedAt", v) }

// IsUnfinished reports whether the task has yet to end.
func (t *Task) IsUnfinished() bool { return t.CompletedAt().IsZero() }

// Usage is the JSON of what the attempts so far have used.
func (t *Task) Usage() string { return t.GetString("usage") }

func (t *Task) SetUsage(v any) { t.Set("usage", v) }

// SetActive says that the task is calling its model, so that a crash is counted against it.
func (t *Task) SetActive(v bool) { t.SetRaw("active", v) }

func (t *Task) SetRestarts(v int) { t.SetRaw("restarts", float64(v)) }

// Restored says that the task was unfinished in a backup or a replica that has been restored.
func (t *Task) Restored() bool { return t.GetBool("restored") }

// Sources are those that the unfinished reply has so far.
func (t *Task) Sources() []Source { return sourcesOf(t.Record) }

func (t *Task) SetSources(v []Source) { t.Set("sources", v) }

// PoolCall is the JSON of the unfinished reply's latest call to a pool of workers.
func (t *Task) PoolCall() string { return t.GetString("poolCall") }

func (t *Task) SetPoolCall(v any) { t.Set("poolCall", v) }

// LeftOut is the JSON of what the unfinished reply's steps have gone without.
func (t *Task) LeftOut() string { return t.GetString("leftOut") }

func (t *Task) SetLeftOut(v any) { t.Set("leftOut", v) }

// Base is the base that the reply's agent had when the reply was asked for. It is empty for a shared agent.
func (t *Task) Base() string { return t.GetString("base") }

func (t *Task) SetBase(v string) { t.SetRaw("base", v) }

// Variables are the values that the reply's instructions were filled in with, or nil.
func (t *Task) Variables() map[string]string {
	variables, _ := records.JSON[map[string]string](t.Record, "variables") // only the server writes it
	return variables
}

func (t *Task) SetVariables(v map[string]string) { t.Set("variables", v) }

// HasSettings says that a program has asked for the reply, with Settings of its own.
func (t *Task) HasSettings() bool { return t.settings() != "" }

func (t *Task) settings() string     { return t.GetString("settings") }
func (t *Task) setSettings(v string) { t.SetRaw("settings", v) }

// Pieces are the journal's for an ended task's text, if it has settings.
func (t *Task) Pieces() string { return t.GetString("pieces") }

func (t *Task) setPieces(v string) { t.SetRaw("pieces", v) }

func (t *Task) isChanged() bool {
	return len(records.Changed(t.Record, t.Original(), t.Collection().Fields.FieldNames()...)) > 0
}

// Sender is whose access and budgets the reply goes by. It has an ID and a Key, and either may be empty.
func (t *Task) Sender() access.Actor {
	return access.Actor{ID: cmp.Or(t.GetString("sender"), t.Owner()), Key: t.GetString("key")}
}

func (t *Task) setSender(v access.Actor) {
	t.SetRaw("sender", v.ID)
	t.SetRaw("key", v.Key)
}
