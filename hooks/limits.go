package hooks

import (
	"errors"
	"net/http"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/account"
	"github.com/chatkeep/chatkeep/app/bodies"
)

// bindLimits enforces the limits that belong to no single route.
func bindLimits(a *app.App) {
	memory := bodies.NewBudget()
	bindBodies(a, memory)
	bindFilters(a, memory)
	bindStreams(a)

	throttle := account.NewThrottle()
	a.OnRecordAuthWithPasswordRequest().BindFunc(func(e *core.RecordAuthWithPasswordRequestEvent) error {
		err := throttle.Try(e.RealIP(), e.Identity, e.Next)
		if errors.Is(err, account.ErrThrottled) {
			e.Response.Header().Set("Retry-After", "60")
			return e.TooManyRequestsError("Too many failed sign-ins. Try again in a minute.", nil)
		}
		return err
	})

	// For PocketBase's routes too, which would blame the request.
	nameFullDisk := func(e *core.RequestEvent) error {
		err := e.Next()
		if errors.Is(err, sqlite3.FULL) || errors.Is(err, syscall.ENOSPC) {
			return e.Error(http.StatusInsufficientStorage, "The server's disk is full, so this was not saved.", err)
		}
		return err
	}
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Router.BindFunc(nameFullDisk, nameBrokenJSON)
		return e.Next()
	})
}
