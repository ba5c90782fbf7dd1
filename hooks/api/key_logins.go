package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/keys"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// This file signs in the bearers of keys and of visitors' tokens, and keeps PocketBase's own routes
// from giving them more than their key has.

const (
	collectionPattern = "/api/collections/{collection}/"
	batchPattern      = "POST /api/batch"
	fileTokenPattern  = "POST /api/files/token"
	filePattern       = "GET /api/files/{collection}/{recordId}/{filename}"

	errNeedsPerson   = problem.ForbiddenError("a key cannot do this; sign in with the account itself")
	errNotForVisitor = problem.ForbiddenError("a visitor has their own chats, and nothing else")
)

// keyLogins is the middleware that goes just ahead of PocketBase's own for tokens.
func (h *handlers) keyLogins() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{
		Priority: apis.DefaultLoadAuthTokenMiddlewarePriority - 1,
		Func:     h.signInByKey,
	}
}

// signInByKey also ends the request when its grant ends, whichever route it is for.
func (h *handlers) signInByKey(e *core.RequestEvent) error {
	httpx.NoteLoginChanges(e, &h.app.LoginChanges)
	secret := bearerToken(e.Request)
	// An SDK sends the token that it holds with a sign-in too.
	if !keys.IsSecret(secret) || strings.Contains(e.Request.Pattern, collectionPattern+"auth-with-") {
		return e.Next()
	}
	grant, err := h.app.Keys.SignIn(secret)
	if err == nil {
		e.Auth, err = grant.Login(e.App)
	}
	if err != nil {
		return httpx.APIError(err)
	}

	ctx, stop := h.app.Keys.Watch(e.Request.Context(), grant)
	defer stop()
	return continueWhileSignedIn(ctx, e)
}

// continueWhileSignedIn runs the rest of a request under a context that ends with its login.
func continueWhileSignedIn(ctx context.Context, e *core.RequestEvent) error {
	*e.Request = *e.Request.WithContext(ctx) // in place: the server removes only the original's temporary files
	err := e.Next()
	if refusal := httpx.LoginRefusal(e); refusal != nil && !e.Written() {
		return httpx.APIError(refusal)
	}
	return err
}

func bearerToken(r *http.Request) string {
	header := r.Header.Get("Authorization")
	if scheme, token, ok := strings.Cut(header, " "); ok && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return header
}

// requireLogin is PocketBase's RequireAuth, with refusals that tell a key or a visitor why.
func requireLogin(collections ...string) *hook.Handler[*core.RequestEvent] {
	check := apis.RequireAuth(collections...)
	return &hook.Handler[*core.RequestEvent]{Func: func(e *core.RequestEvent) error {
		if grant, ok := access.GrantOf(e.Auth); ok && !slices.Contains(collections, e.Auth.Collection().Name) {
			return refuseGrant(grant)
		}
		return check.Func(e)
	}}
}

func refuseGrant(grant access.Grant) error {
	if grant.Actor.IsVisitor() {
		return httpx.APIError(errNotForVisitor)
	}
	return httpx.APIError(errNeedsPerson)
}

// limitKeyLogins applies to PocketBase's routes for accounts and files.
func (h *handlers) limitKeyLogins(e *core.RequestEvent) error {
	if e.Request.Pattern == filePattern && keys.IsFileToken(e.Request.URL.Query().Get("token")) {
		return h.downloadByKey(e)
	}
	grant, ok := access.GrantOf(e.Auth)
	switch {
	case !ok:
		return e.Next()
	case e.Request.Pattern == fileTokenPattern:
		token, err := h.app.Keys.NewFileToken(grant)
		return httpx.APIError(answer(e, map[string]string{"token": token}, err))
	case changesAnAccount(e) || e.Request.Pattern == batchPattern: // a batch's parts pass no middleware
		return refuseGrant(grant)
	case grant.Actor.IsVisitor() && collectionOf(e) != nil && !access.OpenToVisitors(collectionOf(e)):
		e.Auth = nil
		return e.Next()
	default:
		return e.Next()
	}
}

// changesAnAccount includes renewing a login. The rules refuse the writes too, but as if the account were missing.
func changesAnAccount(e *core.RequestEvent) bool {
	method, path, _ := strings.Cut(e.Request.Pattern, " ")
	action, ok := strings.CutPrefix(path, collectionPattern)
	if !ok || method == http.MethodGet {
		return false
	}
	collection := collectionOf(e)
	return !strings.HasPrefix(action, "records") || (collection != nil && collection.IsAuth())
}

// collectionOf is the {collection} in the request's path, or nil.
func collectionOf(e *core.RequestEvent) *core.Collection {
	name := e.Request.PathValue("collection")
	if name == "" {
		return nil
	}
	collection, _ := e.App.FindCachedCollectionByNameOrId(name)
	return collection
}

// downloadByKey checks the file's rule for the key. PocketBase then serves the file for a
// token of the user's own, which never leaves the server.
func (h *handlers) downloadByKey(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	token, err := h.userFileToken(e, query.Get("token"))
	if err != nil {
		return e.NotFoundError("", err)
	}
	sent := e.Request.URL.RawQuery
	defer func() { e.Request.URL.RawQuery = sent }()
	query.Set("token", token)
	e.Request.URL.RawQuery = query.Encode()
	return e.Next()
}

func (h *handlers) userFileToken(e *core.RequestEvent, keyToken string) (string, error) {
	grant, err := h.app.Keys.ReadFileToken(keyToken)
	if err != nil {
		return "", err
	}
	login, err := grant.Login(e.App)
	if err != nil {
		return "", err
	}
	record, err := e.App.FindRecordById(e.Request.PathValue("collection"), e.Request.PathValue("recordId"))
	if err != nil {
		return "", err
	}
	if grant.Actor.IsVisitor() && !access.OpenToVisitors(record.Collection()) {
		return "", problem.ErrNotFound
	}
	if !grant.Actor.IsWithinLimit(record) {
		return "", problem.ErrNotFound
	}
	request := &core.RequestInfo{Context: core.RequestInfoContextProtectedFile, Method: http.MethodGet, Auth: login}
	if allowed, err := e.App.CanAccessRecord(record, request, record.Collection().ViewRule); !allowed {
		return "", errors.Join(problem.ErrNotFound, err)
	}
	user, err := records.ByID[access.User](e.App, grant.Actor.ID)
	if err != nil {
		return "", err
	}
	return user.NewFileToken()
}

// accountOf returns the caller's auth record or, for a key, its user with the key's role.
func accountOf(e *core.RequestEvent) (*core.Record, error) {
	grant, ok := access.GrantOf(e.Auth)
	if !ok {
		return e.Auth, nil
	}
	user, err := records.ByID[access.User](e.App, grant.Actor.ID)
	if err != nil {
		return nil, err
	}
	user.SetRole(grant.Actor.Role)
	return user.Record, nil
}
