// Package share lets people read chats without signing in, by a secret address:
// a link to one chat as it stood, or a feed of the chats that match a filter.
// Either shows no more than its owner may see at the moment that it is read.
package share

import (
	"cmp"
	"database/sql"
	"errors"
	"regexp"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
)

// Where secret addresses begin.
const (
	LinkPath = "/share/"
	FeedPath = "/feeds/"
)

// byToken returns the record with that token, and its owner as they are now, or chat.ErrNotFound.
func byToken(chats *chat.Store, collection, token string) (*core.Record, chat.Actor, error) {
	record, err := chats.App().FindFirstRecordByData(collection, "token", token)
	if err != nil {
		return nil, chat.Actor{}, missing(err)
	}
	owner, err := chats.App().FindRecordById(chat.Users, record.GetString("owner"))
	return record, chat.ActorOf(owner), missing(err)
}

func missing(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return chat.ErrNotFound
	}
	return err
}

func newestFirst(chats *chat.Store, collection string, where dbx.Expression) (records []*core.Record, err error) {
	err = chats.App().RecordQuery(collection).AndWhere(where).OrderBy("rowid DESC").All(&records)
	return records, err
}

var recordID = regexp.MustCompile(`^[a-z0-9]{15}$`)

// A creation is a request for a link or a feed. With an id, it is safe to repeat.
type creation struct {
	collection, id string
	fields         chat.Fields
	// isRepeatOf reports whether the record that has the id came from this same request.
	isRepeatOf func(earlier *core.Record) bool
	// At most limit records may have the same value in the field limitedBy. One more fails with full.
	limitedBy string
	limit     int64
	full      error
}

// save returns the new record, or the one that an earlier try made.
func (c creation) save(chats *chat.Store) (record *core.Record, err error) {
	if c.id != "" && !recordID.MatchString(c.id) {
		return nil, chat.Invalid("id", "an id must be 15 lower-case letters or digits")
	}
	err = chats.Transact(func(tx *chat.Store) error {
		record, err = c.earlierTry(tx)
		if errors.Is(err, sql.ErrNoRows) {
			record, err = c.insert(tx)
		}
		return err
	})
	return record, err
}

func (c creation) earlierTry(tx *chat.Store) (*core.Record, error) {
	record, err := tx.App().FindRecordById(c.collection, c.id)
	if err != nil {
		return nil, err
	}
	if record.Get("owner") != c.fields["owner"] || !c.isRepeatOf(record) {
		return nil, chat.Invalid("id", "this id was already used for something else")
	}
	return record, nil
}

func (c creation) insert(tx *chat.Store) (*core.Record, error) {
	others, err := tx.App().CountRecords(c.collection, dbx.HashExp{c.limitedBy: c.fields[c.limitedBy]})
	if err != nil {
		return nil, err
	}
	if others >= c.limit {
		return nil, c.full
	}
	record, err := tx.NewRecord(c.collection)
	if err != nil {
		return nil, err
	}
	record.Load(c.fields)
	record.Id = cmp.Or(c.id, record.Id)
	return record, tx.App().Save(record)
}
