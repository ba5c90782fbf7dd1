package webui

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// Team is all that is read of an Open WebUI, except its chats and files.
type Team struct {
	// Users come oldest first.
	Users  []User
	Groups []Group
	// Models come with the default one first, and otherwise with those for everyone first.
	Models    []*Model
	Prompts   []Prompt
	Knowledge []Knowledge
	// LeftOut counts what has no place in Chatkeep, by the name of its kind.
	LeftOut map[string]int

	// members has the users of each group, with those of its subgroups.
	members map[string]map[string]bool
	admins  map[string]bool
	models  map[string]*Model
	// grants is nil before 0.8, when each row had its own access_control.
	grants map[resource]*Audience
}

// User is an account.
type User struct {
	ID, Email, Name string
	// Hash is of the password, by bcrypt or Argon2.
	Hash  string
	Admin bool
	// Blocked users could not sign in: they were pending, or deactivated.
	Blocked bool
	// Instructions are the system prompt of their own settings.
	Instructions               string
	SingleSignOn, SecondFactor bool

	created int64
}

// Group is a list of users.
type Group struct {
	ID, Name string
	// Members include those of its subgroups, who have its access.
	Members []string
}

// ReadTeam reads everything but the chats and files.
func (s *Source) ReadTeam(ctx context.Context) (*Team, error) {
	team := &Team{LeftOut: map[string]int{}, members: map[string]map[string]bool{}, admins: map[string]bool{}}
	for _, read := range []func(context.Context, *Team) error{
		s.readUsers, s.readGroups, s.readGrants, s.readKnowledge, s.readModels, s.readPrompts, s.countLeftOut,
	} {
		if err := read(ctx, team); err != nil {
			return nil, err
		}
	}
	return team, nil
}

func (s *Source) readUsers(ctx context.Context, team *Team) error {
	logins := map[string]User{}
	err := s.each(ctx, "auth", "id password active mfa", func(r row) {
		logins[r.text("id")] = User{
			Hash: r.text("password"), Blocked: r.isOff("active"), SecondFactor: r.json("mfa").Get("secret").Str != "",
		}
	})
	if err != nil {
		return err
	}
	err = s.each(ctx, "user", "id email name role created_at settings oauth oauth_sub api_key", func(r row) {
		user, role := logins[r.text("id")], r.text("role")
		user.ID, user.Email, user.Name = r.text("id"), r.text("email"), r.text("name")
		user.Admin = role == "admin"
		user.Blocked = user.Blocked || (role != "admin" && role != "user")
		user.Instructions = kept(r.json("settings").Get("ui.system"))
		user.SingleSignOn = holdsSomething(r.json("oauth")) || r.text("oauth_sub") != ""
		user.created = r["created_at"].Int()
		team.Users = append(team.Users, user)
		team.admins[user.ID] = user.Admin
		team.leaveOutIf(r.text("api_key") != "", apiKeys)
	})
	slices.SortStableFunc(team.Users, func(a, b User) int { return cmp.Compare(a.created, b.created) })
	return err
}

func (s *Source) readGroups(ctx context.Context, team *Team) error {
	direct, parents := map[string][]string{}, map[string]string{}
	err := s.each(ctx, "group", "id name parent_group_id user_ids permissions", func(r row) {
		id := r.text("id")
		team.Groups = append(team.Groups, Group{ID: id, Name: r.text("name")})
		team.members[id], parents[id] = map[string]bool{}, r.text("parent_group_id")
		if !s.has("group_member") {
			direct[id] = keptList(r.json("user_ids"))
		}
		team.leaveOutIf(holdsSomething(r.json("permissions")), groupPermissions)
	})
	if err != nil {
		return err
	}
	err = s.each(ctx, "group_member", "group_id user_id", func(r row) {
		direct[r.text("group_id")] = append(direct[r.text("group_id")], r.text("user_id"))
	})
	for group, users := range direct {
		for _, user := range users {
			// A group that has the user already has passed them up, so a loop of parents ends too.
			for id := group; team.members[id] != nil && !team.members[id][user]; id = parents[id] {
				team.members[id][user] = true
			}
		}
	}
	for i, group := range team.Groups {
		team.Groups[i].Members = slices.Sorted(maps.Keys(team.members[group.ID]))
	}
	return err
}
