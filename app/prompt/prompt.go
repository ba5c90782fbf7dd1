// Package prompt keeps the texts that users save under a command, and that admins may share.
// The web app fills in their blanks, and sends the result as any other message.
package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/lazy"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// maxOwned bounds what the web app has to load when a slash is typed.
const maxOwned = 500

var commandPattern = lazy.Regexp(`^[\p{L}\p{M}\p{N}_-]+$`)

// OwnedBy lists a user's prompts, oldest first.
func OwnedBy(app core.App, user string) ([]*Prompt, error) {
	return records.All[Prompt](app, dbx.HashExp{"owner": user}, "rowid")
}

// Prepare tidies and checks a prompt that is about to be saved.
func Prepare(app core.App, p *Prompt) error {
	p.SetCommand(strings.ToLower(strings.TrimPrefix(records.Trim(p.Command()), "/")))
	p.SetTitle(records.Trim(p.Title()))
	if !commandPattern().MatchString(p.Command()) {
		return problem.Invalid("command", "a command is one word of letters, digits, - and _")
	}
	if records.Trim(p.Content()) == "" {
		return problem.Invalid("content", "a prompt needs text")
	}
	taken, err := records.Exists(app,
		`SELECT 1 FROM prompts WHERE owner = ? AND command = ? AND id != ?`, p.Owner(), p.Command(), p.Id)
	if taken {
		return problem.Invalid("command", "you already have a prompt with this command")
	}
	return problem.Wrap(err, "look for the command")
}

// CheckRequest gives a new prompt to the actor, and says why they may not save it as it is.
func CheckRequest(app core.App, actor access.Actor, p *Prompt) error {
	if actor == access.Server {
		return nil
	}
	p.SetOwner(actor.ID)
	if !actor.IsAdmin() && reachesMore(p, p.Stored()) {
		return problem.ForbiddenError("only an admin can share a prompt")
	}
	if !p.IsNew() {
		return nil
	}
	owned, err := app.CountRecords(Prompts, dbx.HashExp{"owner": actor.ID})
	if err != nil {
		return fmt.Errorf("count the user's prompts: %w", err)
	}
	if owned >= maxOwned {
		return problem.Invalid("command", "you can save at most %d prompts; delete one first", maxOwned)
	}
	return nil
}

// reachesMore compares with what is stored, so that a former admin can still edit what they once shared.
func reachesMore(p, stored *Prompt) bool {
	isAdded := func(group string) bool { return !slices.Contains(stored.Groups(), group) }
	return (p.Everyone() && !stored.Everyone()) || slices.ContainsFunc(p.Groups(), isAdded)
}
