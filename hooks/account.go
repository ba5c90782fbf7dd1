package hooks

import (
	"errors"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/crypto/bcrypt"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/account"
	"github.com/chatkeep/chatkeep/app/chat"
)

// bindAccount says when a password is too long, and lets an owner change their email,
// which PocketBase allows only by mail.
func bindAccount(a *app.App) {
	checkLength := before(a, func(_ *chat.Store, login *core.Record) error { return account.CheckPasswordLength(login) })
	a.OnRecordValidate(chat.Users, core.CollectionNameSuperusers).BindFunc(checkLength)
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Router.BindFunc(nameLongPassword)
		return e.Next()
	})

	guesses := account.NewThrottle()
	chatRoutes(a, func(group *routeGroup) {
		change := func(e *core.RequestEvent) error { return changeEmail(e, guesses) }
		group.POST("/account/email", change).Bind(apis.RequireAuth(chat.Users))
	})
}

// nameLongPassword covers a create, which fails on the password before any hook has run.
func nameLongPassword(e *core.RequestEvent) error {
	err := e.Next()
	if errors.Is(err, bcrypt.ErrPasswordTooLong) {
		return apiError(account.ErrPasswordTooLong)
	}
	return err
}

func changeEmail(e *core.RequestEvent, guesses *account.Throttle) error {
	var login account.Login
	if err := bindBody(e, &login); err != nil {
		return err
	}
	err := guesses.Try(e.RealIP(), e.Auth.Id, func() error { return account.CheckEmailChange(e.Auth, login.Password) })
	if errors.Is(err, account.ErrThrottled) {
		return e.TooManyRequestsError("Too many wrong passwords. Try again in a minute.", nil)
	}
	if err != nil {
		return err
	}
	withSuperuser, err := account.ChangeEmail(e.App, e.Auth, login.Email, login.Password)
	if err != nil {
		return err
	}
	return apis.RecordAuthResponse(e, e.Auth, "", map[string]bool{"superuser": withSuperuser})
}
