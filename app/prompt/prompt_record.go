package prompt

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Prompts is the collection of saved prompts.
const Prompts = "prompts"

// Prompt is a text that a user has saved under a command.
type Prompt struct{ core.BaseRecordProxy }

// AsPrompt gives a record of Prompts its type.
func AsPrompt(record *core.Record) *Prompt { return records.As[Prompt](record) }

func (*Prompt) CollectionName() string { return Prompts }

func (p *Prompt) Command() string  { return p.GetString("command") }
func (p *Prompt) Title() string    { return p.GetString("title") }
func (p *Prompt) Content() string  { return p.GetString("content") }
func (p *Prompt) Everyone() bool   { return p.GetBool("everyone") }
func (p *Prompt) Groups() []string { return p.GetStringSlice("groups") }
func (p *Prompt) Owner() string    { return p.GetString("owner") }

func (p *Prompt) SetCommand(v string)  { p.SetRaw("command", v) }
func (p *Prompt) SetTitle(v string)    { p.SetRaw("title", v) }
func (p *Prompt) SetContent(v string)  { p.SetRaw("content", v) }
func (p *Prompt) SetEveryone(v bool)   { p.SetRaw("everyone", v) }
func (p *Prompt) SetGroups(v []string) { p.Set("groups", v) }
func (p *Prompt) SetOwner(v string)    { p.SetRaw("owner", v) }

// IsShared reports whether the prompt is meant for others than its owner.
func (p *Prompt) IsShared() bool { return p.Everyone() || len(p.Groups()) > 0 }

// Stored is the prompt as it was read, before any change.
func (p *Prompt) Stored() *Prompt { return AsPrompt(p.Original()) }
