package people

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// claims are what the provider says of a person, in their ID token.
type claims h.Fields

func (c claims) ID() string                        { return c["sub"].(string) }
func (c claims) Userinfo([]string) ([]byte, error) { return json.Marshal(c) }

func (c claims) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	all := jwt.MapClaims{"iss": base.Issuer, "aud": base.Audience, "iat": base.IssuedAt, "exp": base.ExpiresAt}
	maps.Copy(all, c)
	return all, nil
}

func (c claims) with(name string, value any) claims {
	changed := maps.Clone(c)
	changed[name] = value
	return changed
}

func person(email string) claims {
	return claims{"sub": h.NewID(), "email": email, "email_verified": true, "name": "From the provider"}
}

// signOn is a server whose users can sign in at mockoidc, which checks the client's secret, the scopes and PKCE.
type signOn struct {
	world
	provider *mockoidc.MockOIDC
}

func startSignOn(t *testing.T, env h.Env) signOn {
	t.Helper()
	w := start(t, env)
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Server.Shutdown(context.Background()) })
	w.configureUsers(h.Fields{"oauth2": h.Fields{"enabled": true, "providers": []h.Fields{{
		"name": "oidc", "clientId": provider.ClientID, "clientSecret": provider.ClientSecret,
		"authURL": provider.AuthorizationEndpoint(), "tokenURL": provider.TokenEndpoint(),
		"extra": h.Fields{"jwksURL": provider.JWKSEndpoint(), "issuers": []string{provider.Issuer()}},
	}}}})
	return signOn{w, provider}
}

func (s signOn) as(who claims) h.Response { return s.through(s.Guest(), who, nil) }

// through does what a browser does, with the client's login.
func (s signOn) through(client *h.Client, who claims, createData h.Fields) h.Response {
	s.t.Helper()
	s.provider.QueueUser(who)
	method := s.Guest().Get("/api/collections/users/auth-methods").OK().At("oauth2.providers.0")
	redirect := s.URL + "/api/oauth2-redirect"
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := browser.Get(method.Str("authURL") + url.QueryEscape(redirect))
	if err != nil {
		s.t.Fatal(err)
	}
	defer res.Body.Close()
	back, err := res.Location()
	if err != nil {
		s.t.Fatalf("the provider answered %s", res.Status)
	}
	return client.Post("/api/collections/users/auth-with-oauth2", h.Fields{
		"provider": "oidc", "code": back.Query().Get("code"), "codeVerifier": method.Str("codeVerifier"),
		"redirectURL": redirect, "createData": createData,
	})
}

func (w world) clientOf(signedIn h.Response) *h.Client {
	client := w.Guest()
	client.ID, client.Token = signedIn.OK().Str("record.id"), signedIn.Str("token")
	return client
}

func TestSignOnMakesAccountsAtTheDomains(t *testing.T) {
	s := startSignOn(t, h.Env{"CHATKEEP_SSO_DOMAINS": "other.test, Work.test"})
	const kelvinSign = "\u212a"
	for _, domain := range []string{"sub.work.test", "notwork.test", "work.test.test", "wor" + kelvinSign + ".test"} {
		wantRefusal(t, s.as(person("a@"+domain)), 403, "no account")
	}
	for _, email := range []string{"ann@work.test", h.OwnerEmail} {
		wantRefusal(t, s.as(person(email).with("email_verified", false)), 403, "verified")
		wantRefusal(t, s.as(person(email).with("email_verified", nil)), 403, "verified")
	}
	wantRefusal(t, s.as(person("ann@work.test").with("sub", "")), 403, "who you are")
	h.Equal(t, "accounts", s.count("users"), 1)

	ann, chosenID := person("Ann@WORK.test").with("groups", []string{"Sales"}), h.NewID()
	first := s.through(s.Guest(), ann, h.Fields{
		"id": chosenID, "role": "owner", "email": "boss@work.test", "externalId": "U1", "name": "Boss",
		"password": h.Password, "passwordConfirm": h.Password,
	}).OK()
	id := first.Str("record.id")
	h.Equal(t, "the account", first.Get("[record.email,record.name,record.role,record.externalId,meta.isNew]").Raw,
		`["Ann@WORK.test","From the provider","member","",true]`)
	h.Equal(t, "she chose her id", id == chosenID, false)
	s.signIn("ann@work.test").Want(400)
	s.clientOf(first).Ask("", "Hello")
	h.Equal(t, "groups without the setting", s.count("groups"), 0)
	h.Equal(t, "audit rows", s.count("audit WHERE action = 'users.create' AND person = ?", id), 1)

	for _, again := range []claims{ann, ann.with("email", "new@example.com")} {
		h.Equal(t, "the next time", s.as(again).OK().Get("[record.id,meta.isNew]").Raw, `["`+id+`",false]`)
	}
	wantRefusal(t, s.as(person("ann@work.test")), 403, "another identity") // a successor at her address
	h.Equal(t, "in another case", s.as(person(strings.ToUpper(h.OwnerEmail))).OK().Str("record.id"), s.owner.ID)

	suspend(s.owner, id, true).OK()
	wantRefusal(t, s.as(ann), 403, "suspended")
	suspend(s.owner, id, false).OK()
	s.as(ann).OK()

	invite(s.owner, h.Fields{"email": "guest@example.com", "role": "admin", "groups": []string{s.addGroup("Guests")}})
	guest := s.as(person("Guest@example.com")).OK()
	h.Equal(t, "the invited", guest.Str("record.role")+" "+s.groupsOf(guest.Str("record.id")), "admin Guests")
	h.Equal(t, "invites left", s.count("invites"), 0)

	// An operator who has opened sign-up lets in anyone, as a member.
	s.configureUsers(h.Fields{"createRule": ""})
	s.through(s.Guest(), person("a@example.com"), h.Fields{"role": "owner"}).Want(403)
	h.Equal(t, "a stranger's role", s.as(person("a@example.com")).OK().Str("record.role"), "member")
}

func TestAnAddressThatWasOnlyClaimedGoesToItsOwner(t *testing.T) {
	s := startSignOn(t, nil)
	s.accept(invite(s.owner, nil), "Kate@work.test").OK()
	claimant := s.SignIn("users", "kate@work.test")
	key := claimant.Key(nil)
	wantRefusal(t, s.as(person("\u212aate@work.test")), 403, "no account")

	kate := person("kate@work.test")
	rightful := s.clientOf(s.as(kate))
	s.signIn("kate@work.test").Want(400)
	claimant.Get("/api/chat/boot").Want(401)
	key.Get("/api/chat/boot").Want(401)

	// That happens once, although the provider spells the address in its own way.
	s.as(kate).OK()
	rightful.Get("/api/chat/boot").OK()
}

func TestSignOnKeepsGroupsInStep(t *testing.T) {
	s := startSignOn(t, h.Env{"CHATKEEP_SSO_DOMAINS": "work.test", "CHATKEEP_SSO_GROUPS_CLAIM": "realm.groups"})
	s.addGroup("Sales", s.owner.ID)
	in := func(who claims, groups any) claims { return who.with("realm", h.Fields{"groups": groups}) }
	ann := person("ann@work.test")
	client := s.clientOf(s.as(in(ann, []string{"sales", "Legal", "legal", " "})))
	h.Equal(t, "at first", s.groupsOf(client.ID), "Legal Sales")

	s.addGroup("Pilots", client.ID)
	client.Update("users", client.ID, h.Fields{"ssoGroups": []string{}}).OK()
	s.as(in(ann, "Legal")).OK()
	h.Equal(t, "after a move", s.groupsOf(client.ID), "Legal Pilots")
	h.Equal(t, "the owner's", s.groupsOf(s.owner.ID), "Sales")

	wantRefusal(t, s.as(in(ann, []any{h.Fields{"name": "Sales"}})), 403, "cannot be read")
	s.as(ann).OK()
	h.Equal(t, "without the claim", s.groupsOf(client.ID), "Pilots")

	// The owner links an identity from elsewhere, whose groups anyone could have made.
	s.through(s.owner, in(person("me@example.com"), []string{"Legal"}), nil).OK()
	h.Equal(t, "from a foreign identity", s.groupsOf(s.owner.ID), "Sales")
}

func TestARightFirstFactorIsNoFailedSignIn(t *testing.T) {
	s := startSignOn(t, nil)
	s.configureUsers(h.Fields{"mfa": h.Fields{"enabled": true}})
	for range 11 { // one more than may fail
		wantRefusal(t, s.signIn(h.OwnerEmail), 401, "mfaid")
	}
	wantRefusal(t, s.as(person(h.OwnerEmail)), 401, "mfaid")
}

func TestAnAdminWhoMayNotReadChatsKeepsNoPasswordPastSignOn(t *testing.T) {
	s := startSignOn(t, h.Env{"CHATKEEP_ADMINS_READ_CHATS": "false"})
	const added, invited = "added@work.test", "invited@work.test"
	s.owner.Create("users", h.Fields{
		"email": added, "password": h.Password, "passwordConfirm": h.Password, "verified": true,
	}).OK()
	s.accept(invite(s.owner, h.Fields{"email": invited}), "").OK()

	for _, email := range []string{added, invited} {
		admin := s.SignIn("users", email)
		key := admin.Key(nil)
		h.Equal(t, "the account", s.as(person(email)).OK().Str("record.id"), admin.ID)
		s.signIn(email).Want(400)
		admin.Get("/api/chat/sessions").Want(401)
		key.Get("/api/chat/sessions").Want(401)
	}
}
