package agent

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// MayUse is the one gate that decides who may use an agent. The rules of the collections
// agents and documents say the same of reading.
//
// An agent with groups is for their members and for admins. A key has a member's rights, so an
// admin's key and its visitors get such an agent only if the key names it. Roles are read
// afresh, so an actor needs no more than an ID and a Key. One without an ID is in no group.
// An own agent is for its owner alone, and only while they may use its base.
func MayUse(app core.App, actor access.Actor, a *Agent) (bool, error) {
	if !actor.CanUse(a.Id) {
		return false, nil
	}
	if a.IsOwn() && actor != access.Server && a.Owner() != actor.ID {
		return false, nil
	}
	if a.IsOwn() && a.Provider() == "" { // it is as stored, and so without its base's groups
		var err error
		if a, err = withBase(app, a); err != nil {
			return false, problem.IgnoreNotFound(err)
		}
	}
	if actor == access.Server || len(a.Groups()) == 0 {
		return true, nil
	}
	allowed, err := records.Exists(app, `
		SELECT 1 FROM groups WHERE id IN (SELECT value FROM json_each(?1)) AND instr(members, json_quote(?2))
		UNION ALL
		SELECT 1 FROM users WHERE id = ?2 AND ?3 = '' AND role IN ('admin', 'owner')
		UNION ALL
		SELECT 1 FROM keys JOIN users ON users.id = keys.owner
		WHERE keys.id = ?3 AND role IN ('admin', 'owner') AND instr(keys.agents, json_quote(?4))`,
		records.JSONList(a.Groups()), actor.ID, actor.Key, a.Id)
	return allowed, problem.Wrap(err, "read the agent's groups")
}

// ErrClosed means that a sender has lost the right to an agent since their reply was asked for. Users see its words.
var ErrClosed = errors.New("you may no longer use the agent of this reply; choose another")

// CheckUse is MayUse for a reply that is under way, with ErrClosed for a no.
func CheckUse(app core.App, sender access.Actor, a *Agent) error {
	allowed, err := MayUse(app, sender, a)
	if err == nil && !allowed {
		return ErrClosed
	}
	return err
}

// UsableBy lists the agents that can reply and that the actor may use: the shared ones
// and then their own, each oldest first.
func UsableBy(app core.App, actor access.Actor) ([]*Agent, error) {
	agents, err := replyingWithOwn(app, actor.ID)
	if err != nil {
		return nil, err
	}
	usable := agents[:0]
	for _, a := range agents {
		allowed, err := MayUse(app, actor, a)
		if err != nil {
			return nil, err
		}
		if allowed {
			usable = append(usable, a)
		}
	}
	return usable, nil
}

// FindFor is replyingOrDefault among the agents that the actor may use. If the
// default agent is not one of them, the oldest takes its place.
func FindFor(app core.App, actor access.Actor, name string) (*Agent, error) {
	found, err := replyingOrDefault(app, name)
	if err != nil {
		return nil, err
	}
	if allowed, err := MayUse(app, actor, found); allowed || err != nil {
		return found, err
	}
	if name != "" {
		return nil, problem.ErrNotFound
	}
	usable, err := UsableBy(app, actor)
	if len(usable) == 0 {
		return nil, cmp.Or(err, problem.ErrNotFound)
	}
	return usable[0], nil
}

// CheckGroupDelete refuses to delete an agent's only group, which would open the agent to everyone.
func CheckGroupDelete(tx core.App, group string) error {
	var names []string
	err := tx.DB().NewQuery(`SELECT name FROM agents WHERE json(groups) = json_array({:group}) ORDER BY name`).
		Bind(dbx.Params{"group": group}).Column(&names)
	if len(names) > 0 {
		return problem.Invalid("id", "without this group everyone could use %s; first change who may use it",
			strings.Join(names, ", "))
	}
	return problem.Wrap(err, "look for the group's agents")
}
