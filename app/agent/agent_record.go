package agent

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/usage"
)

// Agents is the collection of agents.
const Agents = "agents"

// Agent is a model with instructions, the guide, or an outside agent that only reports chats.
type Agent struct{ core.BaseRecordProxy }

// AsAgent gives a record of Agents its type.
func AsAgent(record *core.Record) *Agent { return records.As[Agent](record) }

func (*Agent) CollectionName() string { return Agents }

func (a *Agent) Slug() string         { return a.GetString("slug") }
func (a *Agent) Name() string         { return a.GetString("name") }
func (a *Agent) Provider() string     { return a.GetString("provider") }
func (a *Agent) Model() string        { return a.GetString("model") }
func (a *Agent) Instructions() string { return a.GetString("instructions") }
func (a *Agent) ContextSize() int     { return a.GetInt("contextSize") }
func (a *Agent) MaxTokens() int       { return a.GetInt("maxTokens") }
func (a *Agent) MaxSteps() int        { return a.GetInt("maxSteps") }
func (a *Agent) Default() bool        { return a.GetBool("default") }

func (a *Agent) SetSlug(v string)         { a.SetRaw("slug", v) }
func (a *Agent) SetName(v string)         { a.SetRaw("name", v) }
func (a *Agent) SetProvider(v string)     { a.SetRaw("provider", v) }
func (a *Agent) SetModel(v string)        { a.SetRaw("model", v) }
func (a *Agent) SetInstructions(v string) { a.SetRaw("instructions", v) }
func (a *Agent) SetDefault(v bool)        { a.SetRaw("default", v) }
func (a *Agent) SetMaxTokens(v int)       { a.SetRaw("maxTokens", float64(v)) }
func (a *Agent) SetOptions(v any)         { a.Set("options", v) }
func (a *Agent) SetMaxSteps(v int)        { a.SetRaw("maxSteps", float64(v)) }
func (a *Agent) SetGuide(v bool)          { a.SetRaw("guide", v) }

// Groups are those whose members may use the agent. With none, everyone may.
func (a *Agent) Groups() []string { return a.GetStringSlice("groups") }

func (a *Agent) SetGroups(v []string) { a.Set("groups", v) }

func (a *Agent) Created() types.DateTime { return a.GetDateTime("created") }

// Owner is the user whose own agent this is, and Base the shared agent that it is made from.
func (a *Agent) Owner() string { return a.GetString("owner") }
func (a *Agent) Base() string  { return a.GetString("base") }

func (a *Agent) SetOwner(v string) { a.SetRaw("owner", v) }
func (a *Agent) SetBase(v string)  { a.SetRaw("base", v) }

// IsOwn reports whether the agent is one user's own, and not shared.
func (a *Agent) IsOwn() bool { return a.Owner() != "" }

func (a *Agent) Prices() usage.Prices {
	return usage.Prices{
		Input: a.GetFloat("inputPrice"), CachedInput: a.GetFloat("cachedInputPrice"), Output: a.GetFloat("outputPrice"),
	}
}

// Stored is the agent as it was read, before any change.
func (a *Agent) Stored() *Agent { return AsAgent(a.Original()) }

// Options are further fields of the requests to its model.
func (a *Agent) Options() (records.Fields, error) {
	return records.JSON[records.Fields](a.Record, "options")
}

// Tools are the slugs of tool servers, or "slug/tool" for one tool.
func (a *Agent) Tools() ([]string, error) { return records.JSON[[]string](a.Record, "tools") }

func (a *Agent) SetTools(v []string) { a.Set("tools", records.JSONList(v)) }
