package bots

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// People is the collection of those who have written to a bot, or whom an admin has allowed to.
const People = "bot_people"

// Person is someone's account in a messenger, which may be linked to a user.
type Person struct {
	core.BaseRecordProxy
	// suspended says that the linked user is. findPerson looks it up.
	suspended bool
}

// AsPerson gives a record of People its type.
func AsPerson(record *core.Record) *Person { return records.As[Person](record) }

func (*Person) CollectionName() string { return People }

func (p *Person) Name() string  { return p.GetString("name") }
func (p *Person) User() string  { return p.GetString("user") }
func (p *Person) Allowed() bool { return p.GetBool("allowed") }

func (p *Person) SetService(v string)    { p.SetRaw("service", v) }
func (p *Person) SetExternalID(v string) { p.SetRaw("externalId", v) }
func (p *Person) SetName(v string)       { p.SetRaw("name", v) }
func (p *Person) SetUser(v string)       { p.SetRaw("user", v) }

// isAdmitted reports whether the bot answers the person.
func (p *Person) isAdmitted() bool { return !p.suspended && (p.Allowed() || p.User() != "") }
