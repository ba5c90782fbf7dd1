package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A user makes an own agent from a shared one, its base. Its record holds only ownFields.
// The others are read from the base at each use, so no copy can outlast a change to the base.

const (
	// maxOwned bounds what a user's agents add to their first screen.
	maxOwned = 50
	// maxOwnTools keeps the comparisons of two lists short. A model is offered far fewer.
	maxOwnTools = 500
)

var ownFields = []string{"id", "slug", "name", "instructions", "tools", "owner", "base", "created", "updated"}

// canBeBase leaves out the guide, which has no model, and own agents, so that there are no chains.
var canBeBase = dbx.NewExp("owner = '' AND provider != ''")

// OwnedBy lists a user's own agents as they are stored, oldest first.
func OwnedBy(app core.App, user string) ([]*Agent, error) {
	if user == "" { // or the shared agents would match
		return nil, nil
	}
	return records.All[Agent](app, dbx.HashExp{"owner": user}, "rowid")
}

// replyingWithOwn is Replying, followed by those of a user's own agents that can reply.
func replyingWithOwn(app core.App, user string) ([]*Agent, error) {
	shared, err := Replying(app)
	if err != nil {
		return nil, err
	}
	owned, err := OwnedBy(app, user)
	agents := slices.Clip(shared)
	for _, own := range owned {
		i := slices.IndexFunc(shared, func(a *Agent) bool { return a.Id == own.Base() && a.Provider() != "" })
		if i >= 0 {
			agents = append(agents, inherit(own, shared[i]))
		}
	}
	return agents, err
}

// findBase returns problem.ErrNotFound if the base has been deleted, or has lost its provider.
func findBase(app core.App, own *Agent) (*Agent, error) {
	return records.First[Agent](app, dbx.And(canBeBase, dbx.HashExp{"id": own.Base()}))
}

// withBase returns an own agent as it works now, or problem.ErrNotFound if it cannot reply.
func withBase(app core.App, own *Agent) (*Agent, error) {
	base, err := findBase(app, own)
	if err != nil {
		return nil, err
	}
	return inherit(own, base), nil
}

// inherit returns a copy of an own agent with its base's model, limits, prices and groups,
// and with those of its tools that the base has.
func inherit(own, base *Agent) *Agent {
	merged := AsAgent(own.Clone())
	for _, field := range inheritedFields(own) {
		merged.SetRaw(field, base.GetRaw(field))
	}
	merged.SetDefault(false)
	merged.Set(fromEnvironment, nil)
	wanted, _ := own.Tools() // Prepare refuses what is not a list
	granted, _ := base.Tools()
	merged.SetTools(commonTools(wanted, granted))
	return merged
}

// inheritedFields are all but ownFields, so that a field which agents gain later is the base's too.
func inheritedFields(own *Agent) []string {
	isOwn := func(field string) bool { return slices.Contains(ownFields, field) }
	return slices.DeleteFunc(own.Collection().Fields.FieldNames(), isOwn)
}

// commonTools lists what two lists of slugs and slug/tool both give.
func commonTools(a, b []string) (common []string) {
	for _, entry := range slices.Concat(a, b) {
		if givesTool(a, entry) && givesTool(b, entry) && !slices.Contains(common, entry) {
			common = append(common, entry)
		}
	}
	return common
}

// givesTool reports whether a list has an entry, or the whole server that the entry is a tool of.
func givesTool(list []string, entry string) bool {
	server, _, _ := strings.Cut(entry, "/")
	return slices.Contains(list, entry) || slices.Contains(list, server)
}

// prepareOwn is Prepare for an own agent.
func prepareOwn(a *Agent) error {
	if a.Id == GuideID || a.Id == environmentAgentID {
		return problem.Invalid("id", "this id is reserved")
	}
	for _, field := range inheritedFields(a) {
		a.Set(field, nil)
	}
	a.SetSlug(a.Stored().Slug())
	if a.IsNew() {
		// A slug that its owner chose could take a shared agent's, or tell what others call theirs.
		a.SetSlug(fmt.Sprintf("%.40s-%s", slugOf(a.Name()), strings.ToLower(rand.Text()[:8])))
	}
	return prepareTools(a)
}

// CheckOwnRequest gives a new agent with a base to the actor, and says why they may not save it as it is.
// It lets a shared agent pass, unless that is to become someone's own.
func CheckOwnRequest(app core.App, actor access.Actor, a *Agent) error {
	stored := a.Stored()
	switch {
	case !a.IsNew() && stored.IsOwn():
		a.SetOwner(stored.Owner())
	case a.Base() == "" && a.Owner() == "":
		return nil
	case !a.IsNew():
		return problem.Invalid("base", "a shared agent cannot become someone's own; add a new one")
	case actor != access.Server:
		a.SetOwner(actor.ID)
	case a.Owner() == "":
		return problem.Invalid("owner", "an agent with a base needs an owner")
	}
	if err := checkOwnedCount(app, a); err != nil {
		return err
	}
	if a.IsNew() || a.Base() != stored.Base() {
		return chooseBase(app, a)
	}
	// The tools that it had stay, so that a change to the base does not keep it from being edited.
	former, _ := stored.Tools()
	base, err := findBase(app, a)
	if errors.Is(err, problem.ErrNotFound) {
		return checkTools(a, former)
	}
	if err != nil {
		return err
	}
	granted, _ := base.Tools()
	return checkTools(a, slices.Concat(granted, former))
}

// ImportOwn saves a new own agent that an export describes, with those of the tools that its base has here.
// If its owner may use no shared agent of that slug it has no base, like one whose base was deleted.
// It never gets the default agent, which could take documents that were meant for a local model to a hosted one.
func ImportOwn(tx core.App, a *Agent, baseSlug string, tools []string) error {
	if err := checkOwnedCount(tx, a); err != nil {
		return err
	}
	base, err := records.First[Agent](tx, dbx.And(canBeBase, dbx.HashExp{"slug": baseSlug}))
	if err == nil {
		err = CheckUse(tx, access.Actor{ID: a.Owner()}, base)
	}
	switch {
	case err == nil:
		granted, _ := base.Tools()
		a.SetBase(base.Id)
		a.SetTools(commonTools(tools[:min(len(tools), maxOwnTools)], granted))
	case !errors.Is(err, problem.ErrNotFound) && !errors.Is(err, ErrClosed):
		return err
	}
	return tx.Save(a)
}

func checkOwnedCount(app core.App, a *Agent) error {
	if !a.IsNew() {
		return nil
	}
	owned, err := app.CountRecords(Agents, dbx.HashExp{"owner": a.Owner()})
	if err != nil {
		return fmt.Errorf("count the user's agents: %w", err)
	}
	if owned >= maxOwned {
		return problem.Invalid("name", "you can have at most %d agents of your own; delete one first", maxOwned)
	}
	return nil
}

// chooseBase checks a newly named base, and turns its slug into an id.
func chooseBase(app core.App, a *Agent) error {
	if a.Base() == "" {
		return problem.Invalid("base", "choose the agent that yours is based on")
	}
	base, err := FindFor(app, access.Actor{ID: a.Owner()}, a.Base())
	switch {
	case err != nil:
		return problem.NotFoundAsInvalid(err, "base", "there is no such agent that can reply")
	case base.IsOwn():
		return problem.Invalid("base", "an agent cannot be based on another of your own")
	case base.Id == GuideID:
		return problem.Invalid("base", "an agent cannot be based on the guide, which has no model")
	}
	a.SetBase(base.Id)
	granted, _ := base.Tools()
	return checkTools(a, granted)
}

func checkTools(a *Agent, granted []string) error {
	wanted, _ := a.Tools()
	if len(wanted) > maxOwnTools {
		return problem.Invalid("tools", "an agent of your own can name at most %d tools", maxOwnTools)
	}
	for _, entry := range wanted {
		if !givesTool(granted, entry) {
			return problem.Invalid("tools", "the agent that yours is based on does not have %.200q", entry)
		}
	}
	return nil
}

// CheckShared refuses an own agent, in the field that names one for other people's use.
func CheckShared(app core.App, id, field string) error {
	isOwn, err := records.Exists(app, `SELECT 1 FROM agents WHERE id = ? AND owner != ''`, id)
	if isOwn {
		return problem.Invalid(field, "an own agent is for its owner alone; choose a shared one")
	}
	return problem.Wrap(err, "read whose the agent is")
}
