package movein

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pocketbase/ozzo-validation/v4/is"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/crypto/bcrypt"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	maxUserName     = 255
	maxInstructions = 100_000
	// maxHashCost keeps a made-up hash from making each sign-in take minutes. Open WebUI's is 12.
	maxHashCost = 14
)

// person is someone of Open WebUI's who has an account here.
type person struct {
	access.Actor
	email string
	// barred means that they could not sign in there and can here, so no access comes with them.
	barred bool
}

// newcomers lists, by email, those of whom the report has something to say.
type newcomers struct {
	matched, admins, suspended, noPassword, singleSignOn, secondFactor []string
	// accounts has the ids of those that someone has been given, and the emails that a dry run would give out.
	accounts map[string]bool
}

func (m *move) movePeople(ctx context.Context) error {
	if err := m.checkAccounts(); err != nil {
		return err
	}
	n := &newcomers{accounts: map[string]bool{}}
	for _, user := range m.team.Users {
		if err := cmp.Or(ctx.Err(), m.movePerson(user, n)); err != nil {
			return err
		}
	}
	r := &m.report
	r.noteNames("these people have an account here already, which gets their chats, and keeps its password and role",
		n.matched)
	r.noteNames("these people arrive as admins", n.admins)
	r.noteNames("these people were pending or deactivated, and arrive suspended", n.suspended)
	r.noteNames("these people have no bcrypt hash of a password, and need a new password", n.noPassword)
	r.noteNames("these people used single sign-on, and need that here too, or a new password", n.singleSignOn)
	r.noteNames("these people had a second factor, which does not carry over", n.secondFactor)
	return nil
}

func (m *move) movePerson(user webui.User, n *newcomers) error {
	key, count := keyOf("user", user.ID), &m.report.People
	id, known, err := m.earlier(access.Users, key)
	switch {
	case err != nil:
		return err
	case known:
		m.report.countEarlier(count, "people", id)
		return m.admit(user, id, n)
	}

	email := strings.TrimSpace(user.Email)
	existing, doubtful, err := m.findAccount(user)
	if err != nil {
		return err
	}
	switch {
	case existing == nil && n.accounts[strings.ToLower(email)], existing != nil && n.accounts[existing.Id]:
		m.report.skip(count, "person", user.Email, "someone else in Open WebUI has the account with this address")
		return nil
	case doubtful:
		m.report.skip(count, "person", user.Email, "someone took this address here with an invite, and has not "+
			"verified it. If that is the same person, name the account as ADDRESS=ADDRESS, and move in again")
		return nil
	case existing != nil:
		count.Existing++
		n.matched = append(n.matched, existing.Email())
		return cmp.Or(m.link(key, existing.Id), m.admit(user, existing.Id, n))
	case email == "" || is.EmailFormat.Validate(email) != nil:
		m.report.skip(count, "person", user.Email, "this is no email address. Change it in Open WebUI, "+
			"or name their account here as THERE=HERE, and move in again")
		return nil //nolint:nilerr // the report has it, and the move goes on
	}

	id, err = m.add(key, func(tx core.App) (string, error) { return m.createUser(tx, user, email) })
	if err != nil {
		return m.report.skipRefused(count, "person", user.Email, err)
	}
	count.Added++
	n.add(user, email)
	m.people[user.ID] = &person{ID: id, Role: roleOf(user), email: email}
	n.accounts[id] = true
	if utf8.RuneCountInString(user.Instructions) > maxInstructions {
		m.report.leaveOut("the system prompt of %.200q: it has more than %d characters", email, maxInstructions)
	}
	return nil
}

// admit gives someone the account that they have here, as it is now.
func (m *move) admit(user webui.User, id string, n *newcomers) error {
	account, err := records.ByID[access.User](m.app, id)
	if err != nil {
		return problem.IgnoreNotFound(err)
	}
	m.people[user.ID] = &person{account.Actor(), account.Email(), user.Blocked && !account.Suspended()}
	n.accounts[id] = true
	return nil
}

func (n *newcomers) add(user webui.User, email string) {
	n.accounts[strings.ToLower(email)] = true
	for list, belongs := range map[*[]string]bool{
		&n.admins: user.Admin, &n.suspended: user.Blocked, &n.noPassword: !isUsableHash(user.Hash),
		&n.singleSignOn: user.SingleSignOn, &n.secondFactor: user.SecondFactor,
	} {
		if belongs {
			*list = append(*list, email)
		}
	}
}

// roleOf makes nobody an owner, since Open WebUI has no such role.
func roleOf(user webui.User) string {
	if user.Admin {
		return access.Admin
	}
	return access.Member
}

// createUser leaves the email unverified, because Open WebUI lets anyone sign up with any address.
func (m *move) createUser(tx core.App, user webui.User, email string) (string, error) {
	account, err := records.New[access.User](tx)
	if err != nil {
		return "", err
	}
	account.SetEmail(email)
	account.SetName(clip(user.Name, maxUserName))
	account.SetRole(roleOf(user))
	account.SetSuspended(user.Blocked)
	if isUsableHash(user.Hash) {
		account.SetRaw(core.FieldNamePassword, &core.PasswordFieldValue{Hash: user.Hash})
	} else {
		account.SetPassword(rand.Text())
	}
	if err := tx.Save(account); err != nil {
		return "", err
	}
	instructions, _ := webui.InstructionsText(user.Instructions)
	if instructions != "" && utf8.RuneCountInString(user.Instructions) <= maxInstructions {
		if err := m.chats.In(tx).InstructFirstWorkspace(account.Id, instructions); err != nil {
			return "", fmt.Errorf("set their instructions: %w", err)
		}
	}
	return account.Id, audit.Record(tx, m.Login, audit.Event{
		Action: "users.create", Target: account.Id, TargetName: email, Person: account.Id,
		Details: audit.Details{"role": account.Role()},
	})
}

func isUsableHash(hash string) bool {
	const length = 60
	cost, err := bcrypt.Cost([]byte(hash))
	return err == nil && cost <= maxHashCost && len(hash) == length
}
