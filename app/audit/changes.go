package audit

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Collections are those whose writes through the collection API are recorded.
var Collections = []string{
	access.Users, core.CollectionNameSuperusers, "groups", "invites", "budgets", access.Keys,
	"providers", "agents", "tool_servers", "bots", "bot_people", "webhooks",
}

// The verbs of writes to a record.
const (
	Create = "create"
	Update = "update"
	Delete = "delete"
)

// shownFields are the fields whose values are recorded. Of any other, an entry has
// only the name, so a field that is added later cannot put a secret in the log.
var shownFields = []string{
	"role", "suspended", "email", "externalId", "service", "allowed", "paused", "model", "approval",
	"period", "tokens", "cost", "pooled", "pool",
}

// ignoredFields change by themselves, or are a person's own preferences.
var ignoredFields = []string{"updated", "tokenKey", "settings", "language", "timeZone", "browserLanguage"}

// maxMembersNamed bounds an entry about a group.
const maxMembersNamed = 50

// RecordWrite records a write to one of Collections. It must be called before the record is
// saved, while that still knows what it was. It leaves out a member's own agent, which is their business.
func RecordWrite(tx core.App, login *core.Record, verb string, record *core.Record) error {
	collection := record.Collection().Name
	changed := changedFields(record)
	if (verb == Update && len(changed) == 0) || (collection == "agents" && record.GetString("owner") != "") {
		return nil
	}
	event := Event{
		Action: collection + "." + verb, Target: record.Id, Details: Details{},
		TargetName: nameOf(record),
		Person:     cmp.Or(record.GetString("user"), record.GetString("owner")),
	}
	if collection == access.Users {
		event.Person, event.PersonName = record.Id, record.Original().Email()
		event.PersonName = cmp.Or(event.PersonName, record.Email())
	}
	if collection == "budgets" {
		var err error
		if event.TargetName, err = subjectOfBudget(tx, record); err != nil {
			return err
		}
	}
	if verb == Update {
		event.Details["fields"] = strings.Join(changed, ", ")
	}
	for _, field := range changed {
		if err := event.describe(tx, record, field); err != nil {
			return err
		}
	}
	return Record(tx, login, event)
}

// changedFields are, of a new record, those that are set.
func changedFields(record *core.Record) (changed []string) {
	before := record.Original()
	for _, field := range record.Collection().Fields {
		name := field.GetName()
		key := name
		if field.Type() == core.FieldTypePassword {
			key += ":hash"
		}
		if !slices.Contains(ignoredFields, name) && fmt.Sprint(record.Get(key)) != fmt.Sprint(before.Get(key)) {
			changed = append(changed, name)
		}
	}
	return changed
}

// describe adds what may be told of a field's new value.
func (e *Event) describe(tx core.App, record *core.Record, field string) error {
	switch {
	case slices.Contains(shownFields, field):
		e.Details[field] = record.GetString(field)
	case field == "url":
		e.Details["host"] = hostOf(record)
	case field == "groups":
		names, err := namesIn(tx, access.Groups, record.GetStringSlice(field)...)
		e.Details[field] = cmp.Or(names, "(none)")
		return err
	case field == "members":
		now, before := record.GetStringSlice(field), record.Original().GetStringSlice(field)
		if err := e.nameUsers(tx, "added", records.Without(now, before)); err != nil {
			return err
		}
		return e.nameUsers(tx, "removed", records.Without(before, now))
	}
	return nil
}

func nameOf(record *core.Record) string {
	return cmp.Or(record.GetString("name"), record.GetString("email"), record.GetString("service"), hostOf(record))
}

// subjectOfBudget names its group or its key, since a budget has no name. Its user is the event's Person.
func subjectOfBudget(tx core.App, budget *core.Record) (string, error) {
	if key := budget.GetString("key"); key != "" {
		return namesIn(tx, access.Keys, key)
	}
	return namesIn(tx, access.Groups, budget.GetString("group"))
}

func namesIn(tx core.App, collection string, ids ...string) (string, error) {
	var names []string
	err := tx.DB().Select("name").From(collection).Where(records.In("id", ids)).OrderBy("name").Column(&names)
	return strings.Join(names, ", "), problem.Wrap(err, "read the names of %s", collection)
}

// hostOf leaves out the rest of a record's address, which may hold a password or a token.
func hostOf(record *core.Record) string {
	address, err := url.Parse(record.GetString("url"))
	if err != nil {
		return ""
	}
	return address.Host
}

func (e *Event) nameUsers(tx core.App, detail string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	named := ids[:min(len(ids), maxMembersNamed)]
	var emails []string
	err := tx.DB().Select("email").From(access.Users).Where(records.In("id", named)).OrderBy("email").Column(&emails)
	if len(named) < len(ids) {
		emails = append(emails, fmt.Sprint("+", len(ids)-len(named)))
	}
	e.Details[detail] = strings.Join(emails, ", ")
	return problem.Wrap(err, "read the members' emails")
}
