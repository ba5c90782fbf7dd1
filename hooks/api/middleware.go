package api

import (
	"encoding/json/jsontext"
	"errors"
	"math"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/router"
	"golang.org/x/crypto/bcrypt"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// addMiddleware adds what applies to every route, PocketBase's included.
func (h *handlers) addMiddleware(r *router.Router[*core.RequestEvent]) {
	r.Bind(&hook.Handler[*core.RequestEvent]{Priority: math.MinInt, Func: answerOpenAIError})
	r.Bind(h.keyLogins())
	r.BindFunc(h.limitKeyLogins, h.endWithLogin, h.auditSuperusers)
	r.BindFunc(refuseBackRelations, explainFailure)
	r.Bind(httpx.CheckBodies(h.memory, bodyRule)...)
	r.Bind(&hook.Handler[*core.RequestEvent]{Priority: math.MaxInt, Func: h.limitRecordReads})
}

func refuseBackRelations(e *core.RequestEvent) error {
	address := e.Request.URL
	if address.RawQuery != "" && !e.HasSuperuserAuth() && httpx.UsesBackRelation(address.Query().Get) {
		return e.BadRequestError("Only superusers can use back-relations (_via_).", nil)
	}
	return e.Next()
}

// explainFailure names the cause of an error, where PocketBase's routes would only blame the request.
func explainFailure(e *core.RequestEvent) error {
	err := e.Next()
	if err == nil {
		return nil
	}
	tellBudgetReset(e, err)
	if errors.Is(err, bcrypt.ErrPasswordTooLong) { // a create fails on that before any record hook has run
		return httpx.APIError(access.ErrPasswordTooLong)
	}
	if refusal, ok := errors.AsType[*router.ApiError](err); ok && refusal.Status == http.StatusBadRequest {
		if cause, ok := refusal.RawData().(*jsontext.SyntacticError); ok {
			return httpx.UnreadableBody(cause)
		}
	}
	if httpx.IsDiskFull(err) {
		return e.Error(http.StatusInsufficientStorage, "The server's disk is full, so this was not saved.", err)
	}
	return err
}

func translateErrors(e *core.RequestEvent) error { return httpx.APIError(e.Next()) }

func requireAdmin(e *core.RequestEvent) error {
	if !actorOf(e).IsAdmin() {
		return problem.ForbiddenError("only admins can do this")
	}
	return e.Next()
}

// countAsStream is the middleware for a route that stays open. It goes after the one that requires a login.
func (h *handlers) countAsStream(e *core.RequestEvent) error {
	place, err := httpx.TakeStreamPlace(e, h.app.Streams)
	if err != nil {
		return err
	}
	defer place.Release()
	return e.Next()
}

// countWaitAsStream is for a route that stays open only when it is asked to wait, and is otherwise a read.
func (h *handlers) countWaitAsStream(e *core.RequestEvent) error {
	if e.Request.URL.Query().Has("wait") {
		return h.countAsStream(e)
	}
	return h.limitRead(e)
}
