package hooks

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app/chat"
)

// streamBody answers with what produce writes, for as long as the reader keeps
// taking it. A failure after the first byte breaks the connection off, since a
// clean end would look like a complete file.
func streamBody(e *core.RequestEvent, mediaType string, produce func(io.Writer) error) error {
	header := e.Response.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no")

	control := http.NewResponseController(e.Response)
	err := control.SetReadDeadline(time.Time{})
	if err == nil {
		err = produce(patientWriter{e, control})
	}
	if err == nil {
		return nil
	}
	if !e.Written() {
		header.Del("Content-Type")
		header.Del("Content-Disposition")
		return err
	}
	if e.Request.Context().Err() == nil {
		e.App.Logger().Error("A download was broken off", "route", e.Request.Pattern, "error", err)
	}
	panic(http.ErrAbortHandler)
}

// patientWriter gives each write a deadline of its own, in place of the server's one for the whole answer.
type patientWriter struct {
	request *core.RequestEvent
	control *http.ResponseController
}

func (w patientWriter) Write(p []byte) (written int, err error) {
	const piece = 32 << 10
	for written < len(p) && err == nil {
		if err := w.request.Request.Context().Err(); err != nil {
			return written, err
		}
		if err := w.control.SetWriteDeadline(time.Now().Add(stalledReader)); err != nil {
			return written, err
		}
		var n int
		n, err = w.request.Response.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	return written, err
}

var notASCII = regexp.MustCompile(`[^ -~]+`)

// download is streamBody for a file to be saved. Its name must be a safe one.
func download(e *core.RequestEvent, name, mediaType string, produce func(io.Writer) error) error {
	// curl reads only the first name, which has to be ASCII.
	disposition := fmt.Sprintf("attachment; filename=%q", notASCII.ReplaceAllString(name, "_"))
	if notASCII.MatchString(name) {
		disposition += "; filename*=UTF-8''" + url.PathEscape(name)
	}
	e.Response.Header().Set("Content-Disposition", disposition)
	return streamBody(e, mediaType, produce)
}

// A browser streams a download to disk only from a plain link, which cannot carry
// an Authorization header. A ticket in the link stands in for it, briefly and at one path.

const ticketLife = time.Minute

func ticketKey(e *core.RequestEvent, user *core.Record) string {
	return user.TokenKey() + user.Collection().FileToken.Secret + e.Request.URL.Path
}

// issueTicket answers with the request's own address and a ticket for it.
func issueTicket(e *core.RequestEvent) error {
	claims := jwt.MapClaims{"sub": e.Auth.Id, "superuser": e.Auth.IsSuperuser()}
	ticket, err := security.NewJWT(claims, ticketKey(e, e.Auth), ticketLife)
	if err != nil {
		return err
	}
	query := e.Request.URL.Query()
	query.Set("ticket", ticket)
	return e.JSON(http.StatusOK, map[string]string{"url": e.Request.URL.Path + "?" + query.Encode()})
}

// acceptTicket signs in the bearer of a valid ticket, ahead of the check for a login.
func acceptTicket() *hook.Handler[*core.RequestEvent] {
	return &hook.Handler[*core.RequestEvent]{Priority: -1, Func: func(e *core.RequestEvent) error {
		ticket := e.Request.URL.Query().Get("ticket")
		claims, _ := security.ParseUnverifiedJWT(ticket) // a bad one names nobody
		if id, _ := claims.GetSubject(); id != "" {
			collection := chat.Users
			if claims["superuser"] == true {
				collection = core.CollectionNameSuperusers
			}
			user, err := e.App.FindRecordById(collection, id)
			if err == nil {
				_, err = security.ParseJWT(ticket, ticketKey(e, user))
			}
			if err == nil {
				e.Auth = user
			}
		}
		return e.Next()
	}}
}
