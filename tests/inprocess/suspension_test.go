package inprocess_test

import (
	"testing"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// PocketBase's sign-ins save a user whom they have read before, as the late one does here.
func TestALateSaveDoesNotUndoASuspension(t *testing.T) {
	w := newWorld(t, 0)
	read := func() *access.User {
		user, err := records.ByID[access.User](w.App, w.ann.ID)
		w.must(err)
		return user
	}
	late, suspended := read(), read()
	suspended.SetSuspended(true)
	w.must(w.Save(suspended))
	late.SetVerified(true)
	w.must(w.Save(late))

	if now := read(); !now.Suspended() || !now.Verified() || now.TokenKey() == late.Stored().TokenKey() {
		t.Errorf("suspended: %v, verified: %v, or the old logins work again", now.Suspended(), now.Verified())
	}
}
