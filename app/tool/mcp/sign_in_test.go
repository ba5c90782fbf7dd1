package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/tool"
)

// authority makes a remote its own authorization server. Each refresh token works once.
type authority struct {
	*remote
	issuer string

	state     sync.Mutex
	issued    int
	refreshes int
	access    string // the one token that is valid
	refresh   string
}

func newAuthority(t *testing.T) *authority {
	a := &authority{remote: newRemote(t, false)}
	a.issuer = a.URL
	a.setFront(func(w http.ResponseWriter, r *http.Request, _ gjson.Result) bool {
		a.state.Lock()
		defer a.state.Unlock()
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource":"%s/mcp","authorization_servers":[%q]}`, a.URL, a.issuer)
		case "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":"%s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
				"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"]}`, a.URL)
		case "/register":
			fmt.Fprint(w, `{"client_id":"client","token_endpoint_auth_method":"none"}`)
		case "/token":
			a.issue(w, r)
		default:
			if a.access != "" && r.Header.Get("Authorization") == "Bearer "+a.access {
				return false
			}
			w.WriteHeader(http.StatusUnauthorized)
		}
		return true
	})
	return a
}

// issue takes a code that is the PKCE challenge itself.
func (a *authority) issue(w http.ResponseWriter, r *http.Request) {
	valid := r.FormValue("code") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	if r.FormValue("grant_type") == "refresh_token" {
		a.refreshes++
		valid = r.FormValue("refresh_token") == a.refresh
		time.Sleep(50 * time.Millisecond) // so that other calls come meanwhile
	}
	if !valid || r.FormValue("resource") != a.URL+"/mcp" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_grant"}`)
		return
	}
	a.issued++
	a.access, a.refresh = fmt.Sprint("access-", a.issued), fmt.Sprint("refresh-", a.issued)
	fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, a.access, a.refresh)
}

func (a *authority) with(change func()) {
	a.state.Lock()
	defer a.state.Unlock()
	change()
}

func (w *world) addAdmin() access.Actor { return w.AddUser(access.Admin).Actor() }

// approve starts a sign-in, and returns what the browser would bring back.
func (w *world) approve(user access.Actor, server *Record) Callback {
	address, err := w.registry.StartSignIn(w.t.Context(), user, server.Id, "http://127.0.0.1/settings/account")
	w.Must(err)
	parsed, err := url.Parse(address)
	w.Must(err)
	return Callback{State: parsed.Query().Get("state"), Code: parsed.Query().Get("code_challenge")}
}

func signedIn(t *testing.T) (w *world, server *authority, record *Record, user string) {
	server, w = newAuthority(t), newWorld(t, "")
	record = w.add("lab", server.URL+"/mcp", authOAuth)
	ann := w.addAdmin()
	_, err := w.registry.FinishSignIn(t.Context(), ann.ID, w.approve(ann, record))
	w.Must(err)
	w.text(ann.ID, "lab", "work")
	return w, server, record, ann.ID
}

func TestSignInBelongsToTheUserWhoStartedIt(t *testing.T) {
	t.Parallel()
	server, w := newAuthority(t), newWorld(t, "")
	record := w.add("lab", server.URL+"/mcp", authOAuth)
	ann, bob := w.addAdmin(), w.addAdmin()
	callback := w.approve(ann, record)
	for i, c := range []struct {
		user  access.Actor
		works bool
	}{{bob, false}, {ann, true}, {ann, false}} {
		if _, err := w.registry.FinishSignIn(t.Context(), c.user.ID, callback); (err == nil) != c.works {
			t.Fatalf("callback %d: %v", i, err)
		}
	}
	w.text(ann.ID, "lab", "work")

	told := func(caller tool.Caller, want error) {
		t.Helper()
		offer := w.executor.Offer(t.Context(), caller)
		if len(offer.Tools) > 0 || !strings.Contains(fmt.Sprint(offer.Notices), want.Error()) {
			t.Errorf("got %+v instead of %v", offer, want)
		}
	}
	told(callerOf(bob.ID, "lab"), errSignIn)
	told(tool.Caller{UserID: ann.ID, Group: true, Tools: []string{"lab"}}, errGroupChat)
	w.Must(w.registry.SignOut(ann.ID, record.Id))
	told(callerOf(ann.ID, "lab"), errSignIn)
}

func TestRacingCallsRefreshOnce(t *testing.T) {
	t.Parallel()
	w, server, record, ann := signedIn(t)
	w.Must(w.registry.tokens.change(grantKey{record.Id, ann, record.URL()}, "access-1", func(g *grant) bool {
		g.RenewAt = time.Now()
		return true
	}))
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if _, err := w.run(ann, "lab", "work"); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	server.with(func() {
		if server.refreshes != 1 || server.calls.Load() != 21 {
			t.Errorf("%d refreshes for %d calls", server.refreshes, server.calls.Load())
		}
	})
}

func TestRefusedTokenIsRenewedAndItsCallNotRepeated(t *testing.T) {
	t.Parallel()
	w, server, _, ann := signedIn(t)
	found, err := w.registry.Find("lab")
	w.Must(err)
	server.with(func() { server.access = "" })
	// This goes past the executor, whose listing might meet the refusal first.
	if _, err := found.Call(t.Context(), callerOf(ann, "lab"), callOf("lab", "work")); !errors.Is(err, tool.ErrNotSent) {
		t.Errorf("the refused call gave %v", err)
	}
	w.text(ann, "lab", "work")
	if calls := server.calls.Load(); calls != 3 {
		t.Errorf("three calls came as %d", calls)
	}

	server.with(func() { server.access, server.refresh = "", "revoked" })
	eventually(t, "the user to be told", func() bool {
		_, err := w.run(ann, "lab", "work")
		return errors.Is(err, errSignIn)
	})
	var rows int
	w.Must(w.App.DB().Select("count(*)").From("tool_sign_ins").Where(dbx.HashExp{"user": ann}).Row(&rows))
	if rows != 0 {
		t.Error("a revoked sign-in is still stored")
	}
}

func TestDiscoveryGoesThroughTheGuard(t *testing.T) {
	t.Parallel()
	server, private, w := newAuthority(t), newRemote(t, false), newWorld(t, "")
	private.setFront(func(http.ResponseWriter, *http.Request, gjson.Result) bool {
		t.Error("a private address that only the server named was reached")
		return true
	})
	server.with(func() { server.issuer = private.URL })
	record := w.add("lab", server.URL+"/mcp", authOAuth)
	_, err := w.registry.StartSignIn(t.Context(), w.addAdmin(), record.Id, "http://127.0.0.1/settings/account")
	if err == nil || !strings.Contains(err.Error(), "CHATKEEP_OUTBOUND_ALLOW") {
		t.Errorf("got %v", err)
	}
}
