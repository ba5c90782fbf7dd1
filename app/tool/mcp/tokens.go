package mcp

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	refreshTimeout = 30 * time.Second
	// maxRenewEarly is how long before its end a token is renewed, so that it does not end on the way.
	maxRenewEarly = 30 * time.Second
)

// grant is a user's sign-in to a server, with all that is needed to renew it.
type grant struct {
	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken"`
	RenewAt      time.Time `json:"renewAt"` // zero for a token that does not end

	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Resource     string           `json:"resource"`
	// Scopes are for the next sign-in: those of this one, and any that the server has missed since.
	Scopes []string `json:"scopes"`
}

func (g *grant) setToken(token *oauth2.Token) {
	g.AccessToken, g.RenewAt = token.AccessToken, token.Expiry
	if token.RefreshToken != "" {
		g.RefreshToken = token.RefreshToken
	}
	if !token.Expiry.IsZero() {
		g.RenewAt = token.Expiry.Add(-min(time.Until(token.Expiry)/4, maxRenewEarly))
	}
}

func (g *grant) valid() bool { return g.RenewAt.IsZero() || time.Now().Before(g.RenewAt) }

// grantKey includes the URL, so that no race can send a token to a server's new address.
type grantKey struct{ server, user, url string }

func (k grantKey) row() dbx.HashExp {
	return dbx.HashExp{"server": k.server, "user": k.user, "url": k.url}
}

// tokenStore keeps users' grants in the table tool_sign_ins.
type tokenStore struct {
	app        core.App
	refreshing singleflight.Group

	// The SDK's goroutines can outlive the Registry, so each use of the database holds inUse.
	inUse  sync.RWMutex
	closed bool
}

// whileOpen runs work, which uses the database, unless the store is closed.
func (t *tokenStore) whileOpen(work func() error) error {
	t.inUse.RLock()
	defer t.inUse.RUnlock()
	if t.closed {
		return problem.ErrStopped
	}
	return work()
}

// close waits for a renewal under way, whose new token would otherwise be lost.
func (t *tokenStore) close() {
	t.inUse.Lock()
	defer t.inUse.Unlock()
	t.closed = true
}

// readGrant returns errSignIn if there is none.
func readGrant(app core.App, key grantKey) (g grant, err error) {
	var tokens []byte
	err = app.DB().Select("tokens").From("tool_sign_ins").Where(key.row()).Row(&tokens)
	if errors.Is(err, sql.ErrNoRows) {
		return g, errSignIn
	}
	if err == nil {
		err = json.Unmarshal(tokens, &g)
	}
	return g, problem.Wrap(err, "read a sign-in")
}

// writeGrant stores nothing for a user or a server that was deleted meanwhile.
func writeGrant(app core.App, key grantKey, g grant) error {
	tokens, err := json.Marshal(g)
	if err != nil {
		return fmt.Errorf("encode a sign-in: %w", err)
	}
	_, err = app.NonconcurrentDB().NewQuery(`INSERT OR REPLACE INTO tool_sign_ins (server, user, url, tokens)
		SELECT s.id, u.id, {:url}, {:tokens} FROM tool_servers s, users u WHERE s.id = {:server} AND u.id = {:user}`).
		Bind(dbx.Params(key.row())).Bind(dbx.Params{"tokens": string(tokens)}).Execute()
	return problem.Wrap(err, "store a sign-in")
}

func deleteGrants(app core.App, where dbx.HashExp) error {
	_, err := app.NonconcurrentDB().Delete("tool_sign_ins", where).Execute()
	return problem.Wrap(err, "delete sign-ins")
}

// ForgetUser deletes the tokens of a user who is being deleted.
func ForgetUser(tx core.App, user *core.Record) error {
	return deleteGrants(tx, dbx.HashExp{"user": user.Id})
}

// ForgetMoved deletes all tokens for a server whose record now leads elsewhere.
func ForgetMoved(tx core.App, record *core.Record) error {
	if !AsRecord(record).moved() {
		return nil
	}
	return deleteGrants(tx, dbx.HashExp{"server": record.Id})
}

// change edits the grant that has this access token, and deletes it if edit returns false.
// It leaves alone a grant that was renewed, replaced or deleted meanwhile.
func (t *tokenStore) change(key grantKey, accessToken string, edit func(*grant) (keep bool)) error {
	return t.app.RunInTransaction(func(tx core.App) error {
		g, err := readGrant(tx, key)
		switch {
		case errors.Is(err, errSignIn):
			return nil
		case err != nil || g.AccessToken != accessToken:
			return err
		}
		if keep := edit(&g); !keep {
			return deleteGrants(tx, key.row())
		}
		return writeGrant(tx, key, g)
	})
}
