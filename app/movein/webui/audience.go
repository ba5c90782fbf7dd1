package webui

import (
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// Audience is who could use a model, a prompt or a knowledge base, apart from the admins.
type Audience struct {
	Everyone      bool
	Groups, Users []string
}

// IsEmpty reports whether the audience names nobody.
func (a Audience) IsEmpty() bool { return !a.Everyone && len(a.Groups)+len(a.Users) == 0 }

// With returns the audience and one more user.
func (a Audience) With(user string) Audience {
	a.Users = append(slices.Clip(a.Users), user)
	return a
}

type resource struct{ kind, id string }

// readGrants takes only the right to read. Open WebUI does not let the right to write stand in for it.
func (s *Source) readGrants(ctx context.Context, team *Team) error {
	if !s.has("access_grant") {
		return nil
	}
	team.grants = map[resource]*Audience{}
	return s.each(ctx, "access_grant", "resource_type resource_id principal_type principal_id permission", func(r row) {
		of, principal := resource{r.text("resource_type"), r.text("resource_id")}, r.text("principal_id")
		if r.text("permission") != "read" {
			team.leaveOutIf(slices.Contains([]string{"model", "prompt", "knowledge"}, of.kind), rightsToEdit)
			return
		}
		if team.grants[of] == nil {
			team.grants[of] = &Audience{}
		}
		switch audience, kind := team.grants[of], r.text("principal_type"); {
		case kind == "user" && principal == "*":
			audience.Everyone = true
		case kind == "user":
			audience.Users = append(audience.Users, principal)
		case kind == "group":
			audience.Groups = append(audience.Groups, principal)
		}
	})
}

// sharedWith is whom a row's author has shared it with. Whatever cannot be understood is shared with nobody.
func (s *Source) sharedWith(team *Team, table string, r row) Audience {
	if team.grants != nil {
		if audience := team.grants[resource{table, r.text("id")}]; audience != nil {
			return *audience
		}
		return Audience{}
	}
	if control := r["access_control"]; control.Type == gjson.Null || control.Str == "null" {
		return Audience{Everyone: s.hasColumn(table, "access_control")}
	}
	control := r.json("access_control")
	team.leaveOutIf(holdsSomething(control.Get("write.group_ids")) || holdsSomething(control.Get("write.user_ids")),
		rightsToEdit)
	return Audience{Groups: keptList(control.Get("read.group_ids")), Users: keptList(control.Get("read.user_ids"))}
}

// people lists those whom an audience names or has in its groups, without the admins.
func (t *Team) people(a Audience) map[string]bool {
	people := map[string]bool{}
	for _, group := range a.Groups {
		maps.Copy(people, t.members[group])
	}
	for _, user := range a.Users {
		people[user] = true
	}
	maps.DeleteFunc(people, func(user string, _ bool) bool { return t.admins[user] })
	return people
}

// Includes reports whether a user could use what has this audience.
func (t *Team) Includes(a Audience, user string) bool {
	return a.Everyone || t.admins[user] || slices.Contains(a.Users, user) || t.InGroups(a.Groups, user)
}

// InGroups reports whether a user is a member of any of the groups.
func (t *Team) InGroups(groups []string, user string) bool {
	return slices.ContainsFunc(groups, func(group string) bool { return t.members[group][user] })
}

// IsAdmin reports whether a user was an admin.
func (t *Team) IsAdmin(user string) bool { return t.admins[user] }

// Covers reports whether everybody in b is in a.
func (t *Team) Covers(a, b Audience) bool {
	if a.Everyone || b.Everyone {
		return a.Everyone
	}
	inA := t.people(a)
	for user := range t.people(b) {
		if !inA[user] {
			return false
		}
	}
	return true
}

// intersect returns those who are in both audiences: by their groups where the two share these, and else by name.
func (t *Team) intersect(a, b Audience) (both Audience) {
	switch {
	case a.Everyone:
		return b
	case b.Everyone:
		return a
	}
	for _, group := range a.Groups {
		if slices.Contains(b.Groups, group) {
			both.Groups = append(both.Groups, group)
		}
	}
	inB := t.people(b)
	for _, user := range slices.Sorted(maps.Keys(t.people(a))) {
		if inB[user] {
			both.Users = append(both.Users, user)
		}
	}
	return both
}
