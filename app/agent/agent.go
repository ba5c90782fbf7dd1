// Package agent keeps agents and their providers, and is the only caller of models.
package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/inflector"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// GuideID is the id of the built-in agent, which exists while no other can reply.
const GuideID = "guide0000000000"

// defaultMaxSteps is how many calls to its model one reply of an agent may take.
const defaultMaxSteps = 25

// canReply is the condition on the shared agents that can reply.
var canReply = dbx.NewExp("owner = '' AND (provider != '' OR guide = TRUE)")

// Replying lists the shared agents that can reply, oldest first.
func Replying(app core.App) ([]*Agent, error) { return records.All[Agent](app, canReply, "rowid") }

// FindReplying returns the agent with this id or slug if it can reply, or else problem.ErrNotFound.
// An own agent comes with what it takes from its base. It may be anyone's, so a caller asks MayUse next.
func FindReplying(app core.App, name string) (*Agent, error) {
	named := dbx.Or(dbx.HashExp{"id": name}, dbx.HashExp{"slug": name})
	// Shared agents come first, since a user can choose an id that is the slug of one.
	found, err := records.First[Agent](app, dbx.And(named, dbx.Or(canReply, dbx.NewExp("base != ''"))), "(owner != '')")
	if err != nil || !found.IsOwn() {
		return found, err
	}
	return withBase(app, found)
}

// replyingOrDefault is FindReplying, with "" for the default agent.
func replyingOrDefault(app core.App, name string) (*Agent, error) {
	if name != "" {
		return FindReplying(app, name)
	}
	return records.First[Agent](app, dbx.And(canReply, dbx.HashExp{"default": true}))
}

// Prepare fills in and checks an agent that is about to be saved.
func Prepare(app core.App, a *Agent) error {
	if a.IsOwn() {
		return prepareOwn(a)
	}
	isGuide, hasProvider := a.Id == GuideID, a.Provider() != ""
	a.SetGuide(isGuide)
	switch {
	case isGuide && hasProvider:
		return problem.Invalid("provider", "the guide is built in; add another agent for this provider")
	case hasProvider && a.Model() == "":
		return problem.Invalid("model", "an agent with a provider needs a model")
	case !isGuide && !hasProvider:
		a.SetDefault(false)
	}
	if hasProvider { // the first real agent takes over from the guide
		others, err := records.Exists(app, `SELECT 1 FROM agents WHERE provider != '' AND id != ?`, a.Id)
		if err != nil {
			return fmt.Errorf("look for other agents: %w", err)
		}
		a.SetDefault(a.Default() || !others)
	}
	if _, err := a.Options(); err != nil {
		return problem.Invalid("options", "options must be a JSON object")
	}
	if err := prepareTools(a); err != nil {
		return err
	}
	a.SetMaxSteps(cmp.Or(a.MaxSteps(), defaultMaxSteps))

	a.SetName(cmp.Or(a.Name(), a.Slug(), a.Model()))
	if a.Slug() == "" {
		slug, err := freeSlug(app, a.Name())
		if err != nil {
			return err
		}
		a.SetSlug(slug)
	}
	return checkSlugChange(app, a)
}

func prepareTools(a *Agent) error {
	tools, err := a.Tools()
	if err != nil {
		return problem.Invalid("tools", `tools must be a list of names, such as ["web", "files/read_file"]`)
	}
	a.SetTools(tools)
	return nil
}

func slugOf(name string) string {
	return cmp.Or(strings.ReplaceAll(inflector.Snakecase(name), "_", "-"), "agent")
}

// freeSlug makes a slug from a name, with a number if need be.
func freeSlug(app core.App, name string) (string, error) {
	stem := slugOf(name)
	slug := stem
	for n := 2; ; n++ {
		taken, err := records.Exists(app, `SELECT 1 FROM agents WHERE slug = ?`, slug)
		if err != nil || !taken {
			return slug, problem.Wrap(err, "look for the slug %q", slug)
		}
		slug = fmt.Sprint(stem, "-", n)
	}
}

// checkSlugChange guards the name by which transcripts find their agent.
func checkSlugChange(app core.App, a *Agent) error {
	former := a.Stored().Slug()
	if a.IsNew() || a.Slug() == former {
		return nil
	}
	reports, err := records.Exists(app, `SELECT 1 FROM sessions WHERE agent = ? AND reported = TRUE`, a.Id)
	if reports {
		return problem.Invalid("slug", "this agent has reported chats as %q, "+
			"and under another slug a sync would add them again; change its name instead", former)
	}
	return problem.Wrap(err, "look for the agent's chats")
}
