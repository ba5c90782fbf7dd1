// Package release1 holds the migrations of release 1, and the helpers that they share.
// It is frozen: a change here would reach fresh installs alone.
package release1

import "github.com/pocketbase/pocketbase/core"

// Pieces of API rules. Every rule starts with signedIn, or a guest's empty id
// would match the rows that have no owner.
//
// The rules say who may read a record. For chats they only let writes through to
// the hooks, where package access decides.
const (
	signedIn = `@request.auth.id != "" && @request.auth.collectionName = "users"`
	isOwner  = `@request.auth.role = "owner"`
	isAdmin  = `(@request.auth.role = "admin" || ` + isOwner + `)`

	// Messages, tasks and feedback name their chat in plain text, so that no
	// back-relation can reach them and no cascade loads them. Joining the chat
	// here makes them vanish with it, before they are purged.
	//
	// It is a range because PocketBase wraps both sides of an equality in COALESCE,
	// which no index serves: every message would be compared with every chat.
	inLiveChat = `@collection.sessions:chat.id ?>= session && @collection.sessions:chat.id ?<= session`
	inOwnChat  = `@collection.sessions:chat.owner ?= @request.auth.id`
)

func rule(conditions ...string) *string {
	text := signedIn
	for _, condition := range conditions {
		text += " && (" + condition + ")"
	}
	return &text
}

// newCollection has the given fields, then created and updated.
func newCollection(name string, fields ...core.Field) *core.Collection {
	c := core.NewBaseCollection(name, name+"_collection")
	c.Fields.Add(fields...)
	c.Fields.Add(
		&core.AutodateField{Name: "created", OnCreate: true},
		&core.AutodateField{Name: "updated", OnCreate: true, OnUpdate: true},
	)
	return c
}

// text always has a limit, because PocketBase's default is 5,000 characters.
func text(name string, limit int) *core.TextField {
	return &core.TextField{Name: name, Max: limit}
}

func requiredText(name string, limit int) *core.TextField {
	return &core.TextField{Name: name, Max: limit, Required: true}
}

// link holds another record's id without being a relation.
func link(name string) *core.TextField { return text(name, 15) }

func count(name string) *core.NumberField {
	return &core.NumberField{Name: name, OnlyInt: true, Min: new(0.0)}
}

func choice(name string, values ...string) *core.SelectField {
	return &core.SelectField{Name: name, Values: values, MaxSelect: 1}
}

func relation(name string, to *core.Collection) *core.RelationField {
	return &core.RelationField{Name: name, CollectionId: to.Id, MaxSelect: 1}
}

// belongsTo is a relation whose record is deleted along with its target.
func belongsTo(name string, to *core.Collection) *core.RelationField {
	field := relation(name, to)
	field.CascadeDelete = true
	return field
}
