package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/chatkeep/chatkeep/app/problem"
)

// signInTimeout is how long a user has at the authorization server.
const signInTimeout = 15 * time.Minute

// Callback is what an authorization server sends back through the user's browser.
type Callback struct {
	State  string `json:"state"`
	Code   string `json:"code"`
	Issuer string `json:"iss"`
}

// signIn is one run of the SDK's authorization code flow, which waits for the callback in a goroutine.
type signIn struct {
	server *server
	userID string
	cancel context.CancelFunc

	address  chan string // where the user must go
	callback chan Callback
	done     chan struct{}
	err      error // once done

	state string // guarded by signIns.mu
}

// signIns has each user's latest sign-in, for as long as it waits.
type signIns struct {
	mu     sync.Mutex
	byUser map[string]*signIn
}

func (all *signIns) put(flow *signIn, state string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if former := all.byUser[flow.userID]; former != nil && former != flow {
		former.cancel()
	}
	if all.byUser == nil {
		all.byUser = map[string]*signIn{}
	}
	flow.state, all.byUser[flow.userID] = state, flow
}

// take returns the user's own sign-in with this state, once.
func (all *signIns) take(userID, state string) *signIn {
	all.mu.Lock()
	defer all.mu.Unlock()
	flow := all.byUser[userID]
	if flow == nil || state == "" || flow.state != state {
		return nil
	}
	delete(all.byUser, userID)
	return flow
}

// startSignIn discovers the server's authorization server, registers there, and returns the address for the user.
func (s *server) startSignIn(ctx context.Context, userID, redirectURL string) (string, error) {
	flowCtx, cancel := context.WithTimeout(s.registry.ctx, signInTimeout)
	flow := &signIn{
		server: s, userID: userID, cancel: cancel,
		address: make(chan string, 1), callback: make(chan Callback, 1), done: make(chan struct{}),
	}
	s.registry.signIns.put(flow, "")
	s.registry.running.Go(func() {
		defer cancel()
		defer close(flow.done)
		flow.err = flow.run(flowCtx, redirectURL)
	})
	select {
	case address := <-flow.address:
		return address, nil
	case <-flow.done:
		return "", flow.failure()
	case <-ctx.Done():
		cancel()
		return "", ctx.Err()
	}
}

// FinishSignIn takes the callback of a sign-in, from the user who started it and from nobody else.
// Otherwise a link could tie one person's account at the server to another's account here.
func (r *Registry) FinishSignIn(ctx context.Context, userID string, callback Callback) (Account, error) {
	flow := r.signIns.take(userID, callback.State)
	if flow == nil {
		return Account{}, problem.Invalid("state", "this sign-in has expired, or was not started by you; connect again")
	}
	flow.callback <- callback
	<-flow.done
	if flow.err != nil {
		return Account{}, flow.failure()
	}
	s := flow.server
	s.disconnect(userID) // the former session may be another account's
	ctx, cancel := context.WithTimeout(ctx, waitForFirstList)
	defer cancel()
	s.check(ctx, userID)
	return Account{s.id, s.state().name, true}, nil
}

func (f *signIn) failure() error {
	return problem.Invalid("server", "signing in to %s failed: %s", f.server.state().name, forAdmins(f.err))
}

func (f *signIn) run(ctx context.Context, redirectURL string) error {
	s, key := f.server, f.server.grantKey(f.userID)
	former, err := readGrant(s.registry.app, key)
	if err != nil && !errors.Is(err, errSignIn) {
		return err
	}
	var g grant
	config := s.clientConfig(redirectURL)
	config.ScopeFilter = func(scopes []string) []string { return union(scopes, former.Scopes) }
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (
		*auth.AuthorizationResult, error,
	) {
		return f.awaitCallback(ctx, args.URL, &g)
	}
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		g.ClientID, g.ClientSecret, g.Scopes = c.ClientID, c.ClientSecret, c.Scopes
		g.TokenURL, g.AuthStyle = c.Endpoint.TokenURL, c.Endpoint.AuthStyle
		g.setToken(token)
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, http.NoBody)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody, Header: http.Header{}}
	refusal.Header["Www-Authenticate"], err = s.challenges(ctx)
	if err != nil {
		return err
	}
	if err := handler.Authorize(ctx, request, refusal); err != nil {
		return err
	}
	return writeGrant(s.registry.app, key, g)
}

// awaitCallback hands the address to startSignIn, and notes in g the resource that it names.
func (f *signIn) awaitCallback(ctx context.Context, address string, g *grant) (*auth.AuthorizationResult, error) {
	parsed, err := url.Parse(address)
	if err != nil || !isHTTP(address) {
		return nil, errors.New("the authorization server's address is not that of a web page")
	}
	if err := ctx.Err(); err != nil { // a later sign-in has taken this one's place
		return nil, err
	}
	g.Resource = parsed.Query().Get("resource")
	f.server.registry.signIns.put(f, parsed.Query().Get("state"))
	f.address <- address
	select {
	case callback := <-f.callback:
		return &auth.AuthorizationResult{Code: callback.Code, State: callback.State, Iss: callback.Issuer}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// clientConfig uses the client that an admin has registered, or else registers one.
func (s *server) clientConfig(redirectURL string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirectURL, Client: s.oauthClient(), RequestRefreshToken: true, AcceptUnadvertisedIss: true,
	}
	if s.clientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName:    "Chatkeep",
				RedirectURIs:  []string{redirectURL},
				GrantTypes:    []string{"authorization_code", "refresh_token"},
				ResponseTypes: []string{"code"},
			},
		}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.clientID}
	if s.clientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.clientSecret}
	}
	return config
}

// challenges asks the server without a token. Its refusal says where to sign in, and for which scopes.
// A server that lists its tools to anyone has none, and is looked up at the well-known addresses.
func (s *server) challenges(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	ctx, exchange := withExchange(ctx, false)
	session, _, err := connect(ctx, newClient(nil), s.httpTransport("", false), "")
	if err == nil {
		_ = session.Close() // it was only a question
	} else if exchange.status.Load() == 0 {
		return nil, err
	}
	return exchange.lastChallenges(), nil
}

// oauthClient reaches the server's own origin, which an admin chose. The server chooses all other
// addresses of a sign-in, so those go through the outbound guard.
func (s *server) oauthClient() *http.Client {
	return &http.Client{
		Timeout:   refreshTimeout,
		Transport: originOrGuard{s},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > 5 || (via[0].URL.Scheme == "https" && next.URL.Scheme != "https") {
				return fmt.Errorf("a redirect to %s is one too many, or leaves HTTPS", next.URL.Host)
			}
			return nil
		},
	}
}

type originOrGuard struct{ server *server }

func (t originOrGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if own, err := url.Parse(t.server.URL); err == nil && sameOrigin(own, request.URL) {
		return t.server.registry.direct.RoundTrip(request)
	}
	return t.server.registry.guarded.RoundTrip(request)
}
