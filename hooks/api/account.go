package api

import (
	"context"
	"errors"
	"strings"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) setupStatus(e *core.RequestEvent) error {
	required, err := h.app.Setup.Required()
	return answer(e, map[string]bool{"required": required}, err)
}

func (h *handlers) completeSetup(e *core.RequestEvent) error {
	var body struct {
		access.Login
		Token string `json:"token"`
	}
	if err := httpx.BindBody(e, &body); err != nil {
		return err
	}
	owner, err := h.app.Setup.Claim(body.Token, body.Login)
	if err != nil {
		return err
	}
	return apis.RecordAuthResponse(e, owner, core.MFAMethodPassword, nil)
}

func (h *handlers) throttleSignIn(e *core.RecordAuthWithPasswordRequestEvent) error {
	var outcome error
	err := h.signIns.Try(e.RealIP(), e.Identity, func() error {
		outcome = e.Next()
		if errors.Is(outcome, apis.ErrMFA) { // the password was right
			return nil
		}
		return outcome
	})
	if errors.Is(err, access.ErrThrottled) {
		e.Response.Header().Set("Retry-After", "60")
		return e.TooManyRequestsError("Too many failed sign-ins. Try again in a minute.", nil)
	}
	return outcome
}

// endWithLogin ends a user's stream or download when they are signed out everywhere, or suspended.
func (h *handlers) endWithLogin(e *core.RequestEvent) error {
	actor := actorOf(e)
	if actor.ID == "" || actor.Key != "" { // signInByKey watches those
		return e.Next()
	}
	ctx, stop := h.app.Team.Watch(e.Request.Context(), actor)
	defer stop()
	return continueWhileSignedIn(ctx, e)
}

// endWithToken is for a route that takes further requests, which an expired token must not make.
func endWithToken(e *core.RequestEvent) error {
	claims, _ := security.ParseUnverifiedJWT(bearerToken(e.Request)) // the sign-in has verified it
	expiry, _ := claims.GetExpirationTime()
	if expiry == nil { // a key, which signInByKey watches
		return e.Next()
	}
	const expired = problem.UnauthorizedError("the login has expired")
	ctx, stop := context.WithDeadlineCause(e.Request.Context(), expiry.Time, expired)
	defer stop()
	return continueWhileSignedIn(ctx, e)
}

func (h *handlers) signOutEverywhere(e *core.RequestEvent) error {
	return answerNoContent(e, h.app.Team.SignOutEverywhere(access.AsUser(e.Auth)))
}

func (h *handlers) countBelongings(e *core.RequestEvent) error {
	belongings, err := h.app.Team.Belongings(e.Request.Context(), actorOf(e), idOf(e))
	return answer(e, belongings, err)
}

// changeEmail lets an owner change their email, which PocketBase allows only by mail.
func (h *handlers) changeEmail(e *core.RequestEvent) error {
	var login access.Login
	if err := httpx.BindBody(e, &login); err != nil {
		return err
	}
	err := h.emailChanges.Try(e.RealIP(), e.Auth.Id, func() error {
		return access.CheckEmailChange(access.AsUser(e.Auth), login.Password)
	})
	if errors.Is(err, access.ErrThrottled) {
		return e.TooManyRequestsError("Too many wrong passwords. Try again in a minute.", nil)
	}
	if err != nil {
		return err
	}
	var withSuperuser bool
	event := audit.Event{
		Action: "users.update", Target: e.Auth.Id, Person: e.Auth.Id,
		Details: audit.Details{"fields": "email", "email": strings.TrimSpace(login.Email)},
	}
	err = audit.RecordWith(e.App, e.Auth, event, func(tx core.App) (err error) {
		withSuperuser, err = access.ChangeEmail(tx, e.Auth, login.Email, login.Password)
		return err
	})
	if err != nil {
		return err
	}
	return apis.RecordAuthResponse(e, e.Auth, "", map[string]bool{"superuser": withSuperuser})
}
