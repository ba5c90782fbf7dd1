package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// visitPrecision spares most visits a write.
	visitPrecision = 24 * time.Hour
	// emptyVisitorLifetime is well beyond visitPrecision and maxLifetime together, so no login outlasts it.
	emptyVisitorLifetime = 7 * 24 * time.Hour
)

// noteVisit keeps SweepVisitors off a visitor who is being given a login.
func noteVisit(tx core.App, visitor *visitorRecord) error {
	if time.Since(visitor.LastVisit().Time()) < visitPrecision {
		return nil
	}
	visitor.SetLastVisit(records.Date(time.Now()))
	return problem.Wrap(tx.Save(visitor), "note the visit")
}

// SweepVisitors deletes the visitors who have no chat and have stayed away for a week.
// A product may ask for a login on every page, and most of those who get one never write.
func (s *Service) SweepVisitors(ctx context.Context, now time.Time) error {
	const empty = `SELECT user FROM visitors
		WHERE lastVisit < ? AND NOT EXISTS (SELECT 1 FROM sessions WHERE owner = visitors.user)`
	since := records.Date(now.Add(-emptyVisitorLifetime))
	ids, err := records.Strings(s.app, empty, since)
	if err != nil {
		return fmt.Errorf("list the visitors without chats: %w", err)
	}
	for _, id := range ids {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := s.writes.Transact(s.app, "visitor sweep", func(tx core.App) error {
			// They may have come back since they were listed.
			isEmpty, err := records.Exists(tx, empty+` AND user = ?`, since, id)
			if err != nil || !isEmpty {
				return err
			}
			user, err := records.ByID[access.User](tx, id)
			if err != nil {
				return problem.IgnoreNotFound(err)
			}
			return tx.Delete(user)
		})
		if err != nil {
			return fmt.Errorf("delete the visitor %s: %w", id, err)
		}
	}
	return nil
}
