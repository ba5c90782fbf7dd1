package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	maxClaimedGroups = 500
	maxGroupName     = 200
)

// updateGroups puts a user into the groups that their claims name, and makes those that are missing. It takes
// them out of those that an earlier sign-in named and this one does not. Groups that an admin gave them stay.
func (s *Service) updateGroups(login *access.User, claims records.Fields) error {
	names, err := groupNames(claims, s.opts.GroupsClaim)
	if err != nil {
		// A refusal is better than a guess, which would give access or lift a budget.
		s.app.Logger().Error("CHATKEEP_SSO_GROUPS_CLAIM cannot be read", "user", login.Id, "error", err)
		return problem.ForbiddenError("the identity provider's list of your groups cannot be read; tell an admin")
	}
	return s.writes.Transact(s.app, login.Id, func(tx core.App) error {
		user, err := records.ByID[access.User](tx, login.Id)
		if err != nil {
			return err
		}
		var named []string
		for _, name := range names {
			group, err := findOrAddGroup(tx, name)
			if err != nil {
				return err
			}
			named = append(named, group.Id)
			if err := setMembership(tx, group, user, true); err != nil {
				return err
			}
		}
		if slices.Equal(named, user.SSOGroups()) {
			return nil
		}
		if err := leaveOthers(tx, user, named); err != nil {
			return err
		}
		user.SetSSOGroups(named)
		return problem.Wrap(tx.SaveNoValidate(user), "note the user's groups")
	})
}

func leaveOthers(tx core.App, user *access.User, named []string) error {
	dropped := slices.DeleteFunc(user.SSOGroups(), func(id string) bool { return slices.Contains(named, id) })
	groups, err := records.All[access.Group](tx, records.In("id", dropped))
	for _, group := range groups {
		if err := setMembership(tx, group, user, false); err != nil {
			return err
		}
	}
	return err
}

func findOrAddGroup(tx core.App, name string) (*access.Group, error) {
	group, err := access.FindGroup(tx, name)
	if !errors.Is(err, problem.ErrNotFound) {
		return group, err
	}
	group, err = records.New[access.Group](tx)
	if err != nil {
		return nil, err
	}
	group.Id = core.GenerateDefaultRandomId()
	group.SetName(name)
	return group, nil // it is saved with its first member
}

func setMembership(tx core.App, group *access.Group, user *access.User, member bool) error {
	if slices.Contains(group.Members(), user.Id) == member {
		return nil
	}
	change := "added"
	if member {
		group.AddMembers(user.Id)
	} else {
		change = "removed"
		group.RemoveMembers(user.Id)
	}
	if err := saveMembers(tx, group); err != nil {
		return err
	}
	return audit.Record(tx, nil, audit.Event{
		Action: "groups.update", Target: group.Id, TargetName: group.Name(), Person: user.Id,
		Details: audit.Details{change: user.Email()},
	})
}

// groupNames reads a claim that is a list of names, or one name. Providers leave it out for someone with none.
func groupNames(claims records.Fields, claim string) (names []string, err error) {
	value := claimAt(claims, claim)
	values, isList := value.([]any)
	if !isList && value != nil {
		values = []any{value}
	}
	if len(values) > maxClaimedGroups {
		return nil, fmt.Errorf("it names %d groups, and the limit is %d", len(values), maxClaimedGroups)
	}
	for _, value := range values {
		name, ok := value.(string)
		if !ok {
			return nil, fmt.Errorf("it holds a %T, and not a name", value)
		}
		name = records.Trim(name)
		if utf8.RuneCountInString(name) > maxGroupName {
			return nil, fmt.Errorf("it holds a name of more than %d characters", maxGroupName)
		}
		if name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// claimAt finds a claim by its whole name, which may be a URL, or else by a path such as realm_access.roles.
func claimAt(claims records.Fields, path string) any {
	if value, ok := claims[path]; ok {
		return value
	}
	first, rest, _ := strings.Cut(path, ".")
	if inner, ok := claims[first].(records.Fields); ok {
		return claimAt(inner, rest)
	}
	return nil
}
