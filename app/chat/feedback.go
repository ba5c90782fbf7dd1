package chat

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Rating is a thumb up or down on a message.
type Rating struct {
	Message string
	// Value is 1 or -1.
	Value   float64
	Comment string
	// At is when an imported rating was given.
	At time.Time

	// The rest is taken only from the server. ExternalAuthor is the author's id in the
	// messenger that Source names; such an author need not have an account.
	Author, ExternalAuthor, Source string
}

// Rate stores a rating in place of the author's earlier one of that message.
func (s *Store) Rate(actor access.Actor, r Rating) (feedback *Feedback, err error) {
	if r.Value != 1 && r.Value != -1 {
		return nil, problem.Invalid("rating", "a rating is 1 or -1")
	}
	if actor != access.Server {
		r.Author, r.ExternalAuthor, r.Source = actor.ID, "", ""
	}
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		feedback, err = tx.saveRating(actor, r)
		return err
	})
	return feedback, err
}

func (s *Store) saveRating(actor access.Actor, r Rating) (*Feedback, error) {
	message, err := s.Message(actor, r.Message)
	if err != nil {
		return nil, problem.NotFoundAsInvalid(err, "message", "there is no such message")
	}
	chat, err := s.readable(actor, message.Session())
	if err != nil {
		return nil, err
	}
	source := "admin"
	if actor.Owns(chat) {
		source = "app"
	}

	feedback, err := s.earlierRating(r)
	if errors.Is(err, problem.ErrNotFound) {
		feedback, err = records.New[Feedback](s.app)
	}
	if err != nil {
		return nil, err
	}
	feedback.SetMessage(message.Id)
	feedback.SetSession(message.Session())
	feedback.SetAuthor(r.Author)
	feedback.SetExternalAuthor(r.ExternalAuthor)
	feedback.SetSource(cmp.Or(r.Source, source))
	feedback.SetRating(int(r.Value))
	feedback.SetComment(r.Comment)
	if !r.At.IsZero() {
		feedback.SetCreated(records.Date(r.At))
	}
	if err := s.app.Save(feedback); err != nil || !r.At.IsZero() { // an imported rating is no event
		return feedback, problem.Wrap(err, "save the rating")
	}
	return feedback, s.reportRating(feedback, message)
}

// earlierRating also knows an author by what they rated before they linked an account.
func (s *Store) earlierRating(r Rating) (*Feedback, error) {
	same := access.RatedBy(r.Author)
	if r.Author == "" {
		same = dbx.And(same, dbx.HashExp{"externalAuthor": r.ExternalAuthor})
	}
	if r.ExternalAuthor != "" {
		same = dbx.Or(same, dbx.HashExp{"externalAuthor": r.ExternalAuthor})
	}
	ratings, err := records.All[Feedback](s.app, dbx.And(dbx.HashExp{"message": r.Message}, same))
	if err != nil {
		return nil, err
	}
	if len(ratings) == 0 {
		return nil, problem.ErrNotFound
	}
	byAccount := slices.IndexFunc(ratings, func(f *Feedback) bool { return f.Author() == r.Author })
	return ratings[max(byAccount, 0)], nil
}
