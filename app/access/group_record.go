package access

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Groups is the collection of groups.
const Groups = "groups"

// Group is a list of users, for which agents can be kept and budgets set.
type Group struct{ core.BaseRecordProxy }

// AsGroup gives a record of Groups its type.
func AsGroup(record *core.Record) *Group { return records.As[Group](record) }

func (*Group) CollectionName() string { return Groups }

func (g *Group) Name() string      { return g.GetString("name") }
func (g *Group) Members() []string { return g.GetStringSlice("members") }

func (g *Group) SetName(v string)      { g.SetRaw("name", v) }
func (g *Group) SetMembers(v []string) { g.Set("members", v) }

func (g *Group) AddMembers(ids ...string)    { g.Set("members+", ids) }
func (g *Group) RemoveMembers(ids ...string) { g.Set("members-", ids) }

// Stored is the group as it was read, before any change.
func (g *Group) Stored() *Group { return AsGroup(g.Original()) }
