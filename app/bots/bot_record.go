package bots

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// Bots is the collection of bots.
const Bots = "bots"

// Secrets are the fields of a bot that can be written but never read.
var Secrets = []string{"token", "appToken"}

// Bot is the settings of one messenger's bot.
type Bot struct{ core.BaseRecordProxy }

// AsBot gives a record of Bots its type.
func AsBot(record *core.Record) *Bot { return records.As[Bot](record) }

func (*Bot) CollectionName() string { return Bots }

func (b *Bot) Service() string         { return b.GetString("service") }
func (b *Bot) URL() string             { return b.GetString("url") }
func (b *Bot) Token() string           { return b.GetString("token") }
func (b *Bot) AppToken() string        { return b.GetString("appToken") }
func (b *Bot) Agent() string           { return b.GetString("agent") }
func (b *Bot) AgentDeleted() bool      { return b.GetBool("agentDeleted") }
func (b *Bot) Paused() bool            { return b.GetBool("paused") }
func (b *Bot) Updated() types.DateTime { return b.GetDateTime("updated") }

func (b *Bot) SetURL(v string)        { b.SetRaw("url", v) }
func (b *Bot) SetAgent(v string)      { b.SetRaw("agent", v) }
func (b *Bot) SetAgentDeleted(v bool) { b.SetRaw("agentDeleted", v) }

// Stored is the bot as it was read, before any change.
func (b *Bot) Stored() *Bot { return AsBot(b.Original()) }
