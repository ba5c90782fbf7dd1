package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/chatkeep/chatkeep/app/problem"
)

func (s *server) grantKey(userID string) grantKey { return grantKey{s.id, userID, s.URL} }

// accessToken returns a user's token, renewed if need be. Many servers revoke a sign-in whose
// refresh token is used twice, so all who ask meanwhile share one renewal, and none can cut it short.
func (s *server) accessToken(ctx context.Context, userID string) (string, error) {
	key, tokens := s.grantKey(userID), s.registry.tokens
	var g grant
	err := tokens.whileOpen(func() (err error) {
		g, err = readGrant(tokens.app, key)
		return err
	})
	if err != nil || g.valid() {
		return g.AccessToken, err
	}
	renewal := tokens.refreshing.DoChan(fmt.Sprint(key), func() (any, error) {
		var token string
		err := tokens.whileOpen(func() (err error) {
			token, err = s.renew(key)
			return err
		})
		return token, err
	})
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
	mark := func(g *grant) bool {
		if expired {
			g.RenewAt = time.Now()
		}
		g.Scopes = union(g.Scopes, missing)
		return true
	}
	tokens := s.registry.tokens
	err := tokens.whileOpen(func() error { return tokens.change(s.grantKey(userID), sent, mark) })
	if err != nil && !errors.Is(err, problem.ErrStopped) {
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
