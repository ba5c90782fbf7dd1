package keys

import (
	"context"
	"sync"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// watchers are the requests and connections that are open under a grant.
type watchers struct {
	mu   sync.Mutex
	open map[*access.Grant]context.CancelCauseFunc
}

// Watch returns a context that ends when the grant does, with a problem.UnauthorizedError
// as its cause. The caller must call stop.
func (s *Service) Watch(ctx context.Context, grant access.Grant) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	s.open.add(&grant, cancel)
	// The grant may have ended after it was read, and before it was listed here.
	if err := s.checkUnchanged(grant); err != nil {
		cancel(err)
	}
	stopTimer := func() bool { return false }
	if !grant.Until.IsZero() {
		// A deadline would pass on to the context's users, which take it for their own timeout.
		stopTimer = time.AfterFunc(time.Until(grant.Until), func() { cancel(expiryOf(grant)) }).Stop
	}
	return ctx, func() {
		stopTimer()
		s.open.remove(&grant)
		cancel(nil)
	}
}

func expiryOf(grant access.Grant) error {
	if grant.Actor.IsVisitor() {
		return errExpiredToken
	}
	return errExpiredKey
}

func (s *Service) checkUnchanged(grant access.Grant) error {
	key, err := records.ByID[keyRecord](s.app, grant.Actor.Key)
	if err != nil {
		return notFoundAs(err, errUnknownKey)
	}
	current, err := s.grant(key, grant.Actor.ID)
	if err == nil && current.Actor != grant.Actor {
		return errUnknownKey
	}
	return err
}

// EndKey ends what is open under a key that was changed or deleted, its visitors' streams included.
func (s *Service) EndKey(id string) {
	s.uses.forget(id)
	s.open.end(errUnknownKey, func(grant *access.Grant) bool { return grant.Actor.Key == id })
}

// EndUser ends what is open for a deleted visitor, or under the keys of a deleted user.
func (s *Service) EndUser(id string) {
	s.open.end(errUnknownToken, func(grant *access.Grant) bool { return grant.Actor.ID == id || grant.Maker == id })
}

// EndVisitorsOf ends what is open for the visitors of a user who is no admin.
func (s *Service) EndVisitorsOf(maker string) {
	s.open.end(errUnknownToken, func(g *access.Grant) bool { return g.Maker == maker && g.Actor.IsVisitor() })
}

func (w *watchers) add(grant *access.Grant, cancel context.CancelCauseFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[*access.Grant]context.CancelCauseFunc{}
	}
	w.open[grant] = cancel
}

func (w *watchers) remove(grant *access.Grant) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.open, grant)
}

func (w *watchers) end(cause error, concerns func(*access.Grant) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for grant, cancel := range w.open {
		if concerns(grant) {
			cancel(cause)
		}
	}
}
