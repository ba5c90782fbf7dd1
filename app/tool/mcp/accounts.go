package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Account is all that a member learns of a server at which each user signs in.
type Account struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Connected bool   `json:"connected"`
}

// Accounts lists the servers that a user is connected to, or may connect to, by name.
// For a member, those are the servers whose tools some agent has.
func (r *Registry) Accounts(user access.Actor) ([]Account, error) {
	accounts := []Account{}
	for _, s := range r.all() {
		if !s.oauth {
			continue
		}
		_, err := readGrant(r.app, s.grantKey(user.ID))
		if err != nil && !errors.Is(err, errSignIn) {
			return nil, err
		}
		connected := err == nil
		agents, err := agentsWith(r.app, s.slug)
		if err != nil {
			return nil, err
		}
		if connected || len(agents) > 0 || user.IsAdmin() {
			accounts = append(accounts, Account{s.id, s.state().name, connected})
		}
	}
	slices.SortFunc(accounts, func(a, b Account) int { return cmp.Compare(a.Name, b.Name) })
	return accounts, nil
}

// StartSignIn returns the address at which a user signs in to a server. From there the browser
// comes back to redirectURL, with a Callback for FinishSignIn.
func (r *Registry) StartSignIn(ctx context.Context, user access.Actor, serverID, redirectURL string) (string, error) {
	accounts, err := r.Accounts(user)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(accounts, func(a Account) bool { return a.Server == serverID }) {
		return "", problem.ErrNotFound
	}
	s, err := r.byID(serverID)
	if err != nil {
		return "", err
	}
	return s.startSignIn(ctx, user.ID, redirectURL)
}

// SignOut deletes a user's tokens for a server, and ends their session with it.
func (r *Registry) SignOut(userID, serverID string) error {
	s, err := r.byID(serverID)
	if err != nil || !s.oauth {
		return problem.ErrNotFound
	}
	if err := deleteGrants(r.app, dbx.HashExp{"server": serverID, "user": userID}); err != nil {
		return err
	}
	s.disconnect(userID)
	return nil
}

func (s *server) disconnect(userID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c, ok := s.connections[holder{user: userID}]; ok {
		c.close()
	}
}
