// Package share lets people read chats without signing in, by a secret address:
// a link to one chat as it stood, or a feed of the chats that match a filter.
// Either shows no more than its owner may see at the moment that it is read.
package share

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Where secret addresses begin.
const (
	LinkPath = "/share/"
	FeedPath = "/feeds/"
)

// newestFirst is the order in which links and feeds are listed.
const newestFirst = "rowid DESC"

// byToken returns the record with that token, and its owner as they are now, or problem.ErrNotFound.
func byToken[T any, P ownedRecord[T]](app core.App, token string) (P, access.Actor, error) {
	record, err := records.First[T, P](app, dbx.HashExp{"token": token})
	if err != nil {
		return nil, access.Actor{}, err
	}
	owner, err := records.ByID[access.User](app, record.Owner())
	if err != nil {
		return nil, access.Actor{}, err
	}
	if owner.Suspended() {
		return nil, access.Actor{}, problem.ErrNotFound
	}
	return record, owner.Actor(), nil
}
