package usage

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// Budgets is the collection of budgets.
const Budgets = "budgets"

// Budget limits the tokens or the cost of a user, a group, a key or everyone, for a day or a month.
type Budget struct{ core.BaseRecordProxy }

// AsBudget gives a record of Budgets its type.
func AsBudget(record *core.Record) *Budget { return records.As[Budget](record) }

func (*Budget) CollectionName() string { return Budgets }

func (b *Budget) User() string   { return b.GetString("user") }
func (b *Budget) Group() string  { return b.GetString("group") }
func (b *Budget) Key() string    { return b.GetString("key") }
func (b *Budget) Pooled() bool   { return b.GetBool("pooled") }
func (b *Budget) Period() Period { return Period(b.GetString("period")) }
func (b *Budget) Tokens() int64  { return int64(b.GetFloat("tokens")) }
func (b *Budget) Cost() Money    { return moneyOf(b.GetFloat("cost")) }
