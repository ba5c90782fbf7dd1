package httpx

import (
	"errors"
	"sync/atomic"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
)

const loginChangesKey = "loginChanges"

// ErrLoginChanged ends a stream whose reader is no longer the one who opened it.
var ErrLoginChanged = errors.New("the login was revoked, or its role changed")

// NoteLoginChanges comes before a request's login is read. A stream then need not read it again until one changes.
func NoteLoginChanges(e *core.RequestEvent, changes *atomic.Int64) {
	e.Set(loginChangesKey, changes.Load())
}

// loginCheck watches the login of a request that stays open.
type loginCheck struct {
	request *core.RequestEvent
	changes *atomic.Int64
	// checkedAt is the count of login changes when the login was last found good.
	checkedAt int64
}

func newLoginCheck(e *core.RequestEvent, changes *atomic.Int64) loginCheck {
	noted, _ := e.Get(loginChangesKey).(int64)
	return loginCheck{request: e, changes: changes, checkedAt: noted}
}

func (c *loginCheck) check() error {
	changes := c.changes.Load()
	if changes == c.checkedAt {
		return nil
	}
	current, err := CurrentLogin(c.request)
	if err != nil {
		return err
	}
	if access.ActorOf(current) != access.ActorOf(c.request.Auth) {
		return ErrLoginChanged
	}
	c.checkedAt = changes
	return nil
}
