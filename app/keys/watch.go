package keys

import (
	"context"
	"time"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/records"
)

// Watch returns a context that ends when the grant does, with a problem.UnauthorizedError
// as its cause. The caller must call stop.
func (s *Service) Watch(ctx context.Context, grant access.Grant) (_ context.Context, stop func()) {
	ctx, cancel := s.open.Watch(ctx, grant)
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
	s.open.End(errUnknownKey, func(grant *access.Grant) bool { return grant.Actor.Key == id })
}

// EndUser ends what is open for a visitor, or under the keys of a user, who was deleted or suspended.
func (s *Service) EndUser(id string) {
	s.open.End(errUnknownToken, func(grant *access.Grant) bool { return grant.Actor.ID == id || grant.Maker == id })
}

// EndVisitorsOf ends what is open for the visitors of a user who is no admin.
func (s *Service) EndVisitorsOf(maker string) {
	s.open.End(errUnknownToken, func(g *access.Grant) bool { return g.Maker == maker && g.Actor.IsVisitor() })
}
