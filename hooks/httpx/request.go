package httpx

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/streams"
)

// BindBody parses the request's body into a value.
func BindBody(e *core.RequestEvent, into any) error {
	if err := e.BindBody(into); err != nil {
		return UnreadableBody(err)
	}
	return nil
}

// CurrentLogin reads the caller's record again, for a request that has been open a while.
func CurrentLogin(e *core.RequestEvent) (*core.Record, error) {
	current, err := e.App.FindRecordById(e.Auth.Collection(), e.Auth.Id)
	if errors.Is(err, sql.ErrNoRows) || (err == nil && current.TokenKey() != e.Auth.TokenKey()) {
		return nil, e.UnauthorizedError("The login was revoked.", nil)
	}
	return current, err
}

// CallerKey names whose share of memory and streams a request counts against. All guests have one between them.
func CallerKey(auth *core.Record) string {
	if auth == nil {
		return streams.Guest
	}
	return auth.Collection().Id + "/" + auth.Id
}

// ReaderOf returns the caller as one whose filters and sorts see only what they may read.
func ReaderOf(pb core.App, request *core.RequestInfo) access.Reader {
	reader := access.Reader{App: pb, Request: request}
	if access.ActorOf(request.Auth).IsAdmin() {
		reader.AllEmailsOf = access.Users
	}
	return reader
}

// UsesBackRelation reports whether a query follows a back-relation. A negative filter on one
// skips the related collection's list rule, and so reveals hidden rows one guess at a time.
func UsesBackRelation(param func(name string) string) bool {
	for _, name := range []string{"filter", "sort", "expand"} {
		if strings.Contains(param(name), "_via_") {
			return true
		}
	}
	return false
}
