package access

import (
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/records"
)

// FindGroup returns the group with this name, in any case, or problem.ErrNotFound.
func FindGroup(app core.App, name string) (*Group, error) {
	return records.First[Group](app, dbx.NewExp("name = {:name} COLLATE NOCASE", dbx.Params{"name": name}))
}

// MergeMembers applies the additions and removals of a group that is about to be saved to the members
// that it has now. It was read outside the transaction, so it could bring back someone who has just left.
func MergeMembers(tx core.App, g *Group) error {
	current, err := records.ByID[Group](tx, g.Id)
	if err != nil {
		return err
	}
	before, after := g.Stored().Members(), g.Members()
	kept := records.Without(current.Members(), records.Without(before, after))
	g.SetMembers(append(kept, records.Without(after, before)...))
	return nil
}
