package httpx

import (
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/access"
)

// A browser streams a download to disk only from a plain link, which cannot carry
// an Authorization header. A ticket in the link stands in for it, briefly and at one path.

const ticketLifetime = time.Minute

// IssueTicket answers with the request's own address and a ticket for it.
func IssueTicket(e *core.RequestEvent) error {
	claims := jwt.MapClaims{"sub": e.Auth.Id, "superuser": e.Auth.IsSuperuser()}
	ticket, err := security.NewJWT(claims, ticketKey(e, e.Auth), ticketLifetime)
	if err != nil {
		return fmt.Errorf("sign a download ticket: %w", err)
	}
	query := e.Request.URL.Query()
	query.Set("ticket", ticket)
	return e.JSON(http.StatusOK, map[string]string{"url": e.Request.URL.Path + "?" + query.Encode()})
}

// AcceptTicket is the middleware that signs in the bearer of a valid ticket, ahead of the check for a login.
func AcceptTicket() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Priority: -1, Func: func(e *core.RequestEvent) error {
		if login := ticketLogin(e); login != nil {
			e.Auth = login
		}
		return e.Next()
	}}
}

// ticketLogin is nil unless the request has a valid ticket.
func ticketLogin(e *core.RequestEvent) *core.Record {
	ticket := e.Request.URL.Query().Get("ticket")
	claims, _ := security.ParseUnverifiedJWT(ticket) // a malformed ticket has no subject
	id, _ := claims.GetSubject()
	if id == "" {
		return nil
	}
	collection := access.Users
	if claims["superuser"] == true {
		collection = core.CollectionNameSuperusers
	}
	login, err := e.App.FindRecordById(collection, id)
	if err != nil {
		return nil
	}
	if _, err := security.ParseJWT(ticket, ticketKey(e, login)); err != nil {
		return nil
	}
	return login
}

func ticketKey(e *core.RequestEvent, login *core.Record) string {
	// Whose zip it is counts as part of the path, or an admin's ticket would fetch anyone's.
	path := e.Request.URL.Path + e.Request.URL.Query().Get("owner")
	return login.TokenKey() + login.Collection().FileToken.Secret + path
}
