package share

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

var recordID = regexp.MustCompile(`^[a-z0-9]{15}$`)

// A creation is a request for a link or a feed. With an id, it is safe to repeat.
type creation[T any, P ownedRecord[T]] struct {
	id, owner string
	// fill sets the new record's other fields.
	fill func(P)
	// isRepeatOf reports whether the record that has the id came from this same request.
	isRepeatOf func(earlier P) bool
	// At most limit records may match counted. One more fails with errLimit.
	counted  dbx.Expression
	limit    int64
	errLimit error
}

// save returns the new record, or the one that an earlier try made.
func (c creation[T, P]) save(app core.App) (record P, err error) {
	if c.id != "" && !recordID.MatchString(c.id) {
		return nil, problem.Invalid("id", "an id must be 15 lower-case letters or digits")
	}
	err = app.RunInTransaction(func(tx core.App) error {
		record, err = c.earlierTry(tx)
		if errors.Is(err, problem.ErrNotFound) {
			record, err = c.insert(tx)
		}
		return err
	})
	return record, err
}

func (c creation[T, P]) earlierTry(tx core.App) (P, error) {
	record, err := records.ByID[T, P](tx, c.id)
	if err != nil {
		return nil, err
	}
	if record.Owner() != c.owner || !c.isRepeatOf(record) {
		return nil, problem.Invalid("id", "this id was already used for something else")
	}
	return record, nil
}

func (c creation[T, P]) insert(tx core.App) (P, error) {
	record, err := records.New[T, P](tx)
	if err != nil {
		return nil, err
	}
	others, err := tx.CountRecords(record.CollectionName(), c.counted)
	if err != nil {
		return nil, fmt.Errorf("count the %s: %w", record.CollectionName(), err)
	}
	if others >= c.limit {
		return nil, c.errLimit
	}
	record.ProxyRecord().Id = c.id
	record.SetOwner(c.owner)
	c.fill(record)
	return record, problem.Wrap(tx.Save(record), "save to %s", record.CollectionName())
}
