package movein

import (
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Accounts gives, by someone's email in Open WebUI in lower case, the email of the account that they have here.
type Accounts map[string]string

// ParseAccounts reads pairs of the form THERE=HERE.
func ParseAccounts(pairs []string) (Accounts, error) {
	accounts := Accounts{}
	for _, pair := range pairs {
		there, here, _ := strings.Cut(pair, "=")
		there, here = strings.ToLower(strings.TrimSpace(there)), strings.TrimSpace(here)
		if there == "" || here == "" {
			return nil, problem.Invalid("account", "%.200q is not two addresses with = between them", pair)
		}
		accounts[there] = here
	}
	return accounts, nil
}

// checkAccounts refuses a mistyped address before anything is written.
func (m *move) checkAccounts() error {
	for there, here := range m.Accounts {
		if !slices.ContainsFunc(m.team.Users, func(u webui.User) bool { return strings.EqualFold(u.Email, there) }) {
			return problem.Invalid("account", "nobody in Open WebUI has the address %s", there)
		}
		_, err := access.FindByEmail(m.app, access.Users, here)
		if errors.Is(err, sql.ErrNoRows) {
			return problem.Invalid("account", "no account here has the address %s", here)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findAccount returns the account that someone seems to have here, or nil. It is doubtful if its holder
// chose the address when they took an invite, and could have chosen this one to get the chats.
func (m *move) findAccount(user webui.User) (account *core.Record, doubtful bool, err error) {
	email, named := m.Accounts[strings.ToLower(user.Email)]
	if !named {
		email = strings.TrimSpace(user.Email)
	}
	account, err = access.FindByEmail(m.app, access.Users, email)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, false, nil
	case err != nil || named || account.Verified():
		return account, false, err
	}
	doubtful, err = audit.Has(m.app, "invites.accept", account.Id)
	return account, doubtful, err
}
