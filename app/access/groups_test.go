package access_test

import (
	"slices"
	"testing"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/records"
)

func TestAddingAMemberDoesNotBringBackOneWhoHasJustLeft(t *testing.T) {
	db := chattest.New(t)
	leaver, joiner := db.AddUser(access.Member).Id, db.AddUser(access.Member).Id
	group, err := records.New[access.Group](db.App)
	db.Must(err)
	group.SetName("Team")
	group.AddMembers(leaver)
	db.Must(db.App.Save(group))

	stale, err := access.FindGroup(db.App, "TEAM")
	db.Must(err)
	group.RemoveMembers(leaver)
	db.Must(db.App.Save(group))
	stale.AddMembers(joiner)
	db.Must(access.MergeMembers(db.App, stale))
	if got := stale.Members(); !slices.Equal(got, []string{joiner}) {
		t.Errorf("the members are %v, want only %s", got, joiner)
	}
}
