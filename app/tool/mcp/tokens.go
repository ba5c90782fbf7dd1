package mcp

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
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

func (s *server) grantKey(userID string) grantKey { return grantKey{s.id, userID, s.URL} }

// accessToken returns a user's token, renewed if need be. Many servers revoke a sign-in whose
// refresh token is used twice, so all who ask meanwhile share one renewal, and none can cut it short.
func (s *server) accessToken(ctx context.Context, userID string) (string, error) {
	key := s.grantKey(userID)
	g, err := readGrant(s.registry.app, key)
	if err != nil || g.valid() {
		return g.AccessToken, err
	}
	renewal := s.registry.tokens.refreshing.DoChan(fmt.Sprint(key), func() (any, error) { return s.renew(key) })
	select {
	case result := <-renewal:
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *server) renew(key grantKey) (string, error) {
	g, err := readGrant(s.registry.app, key) // another renewal may have just ended
	if err != nil || g.valid() {
		return g.AccessToken, err
	}
	token, err := s.requestToken(g)
	if err != nil && !errors.Is(err, errSignIn) {
		return "", err
	}
	storeErr := s.registry.tokens.change(key, g.AccessToken, func(stored *grant) bool {
		if token != nil {
			stored.setToken(token)
		}
		return token != nil
	})
	if err := errors.Join(err, storeErr); err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// requestToken returns errSignIn if the grant has ended for good.
func (s *server) requestToken(g grant) (*oauth2.Token, error) {
	if g.RefreshToken == "" {
		return nil, errSignIn
	}
	ctx, cancel := context.WithTimeout(context.Background(), refreshTimeout)
	defer cancel()
	// oauth2.Config cannot name the resource in a refresh, which MCP requires. This one takes any grant.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}, "resource": {g.Resource},
		},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, s.oauthClient()))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused {
		return token, problem.Wrap(err, "renew the sign-in")
	}
	if status := refusal.Response.StatusCode; status != http.StatusBadRequest && status != http.StatusUnauthorized &&
		refusal.ErrorCode != "invalid_grant" {
		return nil, fmt.Errorf("renew the sign-in: the authorization server answered %s", describeStatus(status))
	}
	return nil, errSignIn
}

// noteRefusal has a refused token renewed before the next request, and remembers the scopes that it lacked.
func (s *server) noteRefusal(userID string, request *http.Request, e *exchange) {
	expired, missing := e.status.Load() == http.StatusUnauthorized, missingScopes(e)
	if !expired && len(missing) == 0 {
		return
	}
	sent := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	err := s.registry.tokens.change(s.grantKey(userID), sent, func(g *grant) bool {
		if expired {
			g.RenewAt = time.Now()
		}
		g.Scopes = union(g.Scopes, missing)
		return true
	})
	if err != nil {
		s.registry.app.Logger().Error("A refused sign-in could not be marked", "server", s.slug, "error", err)
	}
}

// missingScopes are those that a server has asked for in refusing a token.
func missingScopes(e *exchange) []string {
	if e.status.Load() != http.StatusForbidden {
		return nil
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(e.lastChallenges()) // an unreadable one asks for nothing
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			return strings.Fields(challenge.Params["scope"])
		}
	}
	return nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
