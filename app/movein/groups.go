package movein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// maxGroupName leaves room for a suffix.
const maxGroupName = 170

func (m *move) moveGroups(ctx context.Context) error {
	for _, group := range m.team.Groups {
		if err := cmp.Or(ctx.Err(), m.moveGroup(group)); err != nil {
			return err
		}
	}
	return nil
}

// moveGroup never joins a group of the same name that is here, whose agents its members would gain.
func (m *move) moveGroup(group webui.Group) error {
	key, count := keyOf("group", group.ID), &m.report.Groups
	id, known, err := m.earlier(access.Groups, key)
	if err != nil {
		return err
	}
	if known {
		m.report.countEarlier(count, "groups", id)
	} else {
		wanted := cmp.Or(clip(group.Name, maxGroupName), "Unnamed")
		var name string
		if id, name, err = m.addGroup(key, wanted, nil); err != nil {
			return m.report.skipRefused(count, "group", group.Name, err)
		}
		if name != wanted {
			m.report.note("another group is called %.200q, so this one arrives as %q", wanted, name)
		}
	}
	if id == "" {
		return nil
	}
	m.groups[group.ID] = id
	return m.addMembers(id, group)
}

func (m *move) addGroup(key, wanted string, members []string) (id, name string, err error) {
	names := func(n int) string {
		switch n {
		case 1:
			return wanted
		case 2:
			return wanted + " (Open WebUI)"
		default:
			return fmt.Sprintf("%s (Open WebUI %d)", wanted, n-1)
		}
	}
	name, err = m.freeName(access.Groups, names, func(name string) (bool, error) {
		_, err := access.FindGroup(m.app, name)
		return err == nil, problem.IgnoreNotFound(err)
	})
	if err != nil {
		return "", "", err
	}
	id, err = m.add(key, func(tx core.App) (string, error) {
		group, err := records.New[access.Group](tx)
		if err != nil {
			return "", err
		}
		group.SetName(name)
		group.SetMembers(members)
		return save(tx, group)
	})
	if err == nil {
		m.report.Groups.Added++
		m.report.Memberships += len(members)
	}
	return id, name, err
}

// addMembers adds each member once, so that someone who was taken out here stays out.
func (m *move) addMembers(id string, group webui.Group) error {
	var keys, accounts []string
	for _, user := range group.Members {
		key, p := keyOf("member", group.ID, user), m.people[user]
		if p == nil || p.barred {
			continue
		}
		_, known, err := findMoved(m.app, key)
		if err != nil {
			return err
		}
		if !known {
			keys, accounts = append(keys, key), append(accounts, p.ID)
		}
	}
	m.report.Memberships += len(accounts)
	if m.DryRun || len(accounts) == 0 {
		return nil
	}
	err := m.transact(func(tx core.App) error {
		for _, key := range keys {
			if err := noteMoved(tx, key, ""); err != nil {
				return err
			}
		}
		stored, err := records.ByID[access.Group](tx, id)
		if err != nil {
			return err
		}
		stored.AddMembers(accounts...)
		return tx.Save(stored)
	})
	return problem.Wrap(problem.IgnoreNotFound(err), "add the members of %.100q", group.Name)
}

// groupsFor returns the groups that hold an audience, without the admins, who need none. Chatkeep shares
// only with groups, so those who were named one by one get a group, named after the thing that has the key.
func (m *move) groupsFor(audience webui.Audience, key, thing string) ([]string, error) {
	var groups, named []string
	for _, group := range audience.Groups {
		if id := m.groups[group]; id != "" {
			groups = append(groups, id)
		}
	}
	for _, user := range audience.Users {
		if p := m.people[user]; p != nil && !p.barred && !p.IsAdmin() && !m.team.InGroups(audience.Groups, user) {
			named = append(named, p.ID)
		}
	}
	if len(named) == 0 {
		return groups, nil
	}
	slices.Sort(named)
	key = keyOf("named users", key)
	id, known, err := m.earlier(access.Groups, key)
	if !known && err == nil {
		id, _, err = m.addGroup(key, clip("Users of "+thing, maxGroupName), slices.Compact(named))
	}
	if id != "" {
		groups = append(groups, id)
	}
	return groups, err
}

// adminsOnly returns a group with no members. An agent without any group would be for everyone.
func (m *move) adminsOnly() (string, error) {
	for n := 1; ; n++ {
		key := keyOf("admins only", strconv.Itoa(n))
		id, known, err := m.earlier(access.Groups, key)
		if !known && err == nil {
			id, _, err = m.addGroup(key, "Admins only", nil)
		}
		if !known || err != nil || m.planned[key] {
			return id, err
		}
		// An earlier move's group will not do if it has been deleted, or been given members.
		group, err := records.ByID[access.Group](m.app, id)
		if err == nil && len(group.Members()) == 0 || err != nil && !errors.Is(err, problem.ErrNotFound) {
			return id, err
		}
	}
}
