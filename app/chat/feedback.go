package chat

import (
	"errors"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
)

// Rating is a thumb up or down on a message.
type Rating struct {
	Message string
	// Value is 1 or -1.
	Value   float64
	Comment string
	// The rest is taken only from the server. ExternalAuthor is the author's id in the
	// messenger that Source names; such an author need not have an account.
	Author, ExternalAuthor, Source string
}

// VisibleFeedback is the condition on a readable chat's feedback that the actor may see.
func (a Actor) VisibleFeedback() dbx.Expression {
	if a.IsAdmin() {
		return dbx.NewExp("TRUE")
	}
	return dbx.HashExp{"author": a.ID}
}

// Rate stores a rating in place of the author's earlier one of that message.
func (s *Store) Rate(actor Actor, r Rating) (feedback *core.Record, err error) {
	if r.Value != 1 && r.Value != -1 {
		return nil, Invalid("rating", "a rating is 1 or -1")
	}
	err = s.For(actor.ID).Transact(func(tx *Store) error {
		message, err := tx.Message(actor, r.Message)
		if err != nil {
			return blame(err, "message", "there is no such message")
		}
		session, err := tx.Session(actor, message.GetString("session"))
		if err != nil {
			return err
		}
		if actor != Server {
			r.Author, r.ExternalAuthor, r.Source = actor.ID, "", ""
		}

		feedback, err = tx.earlierRating(r)
		if errors.Is(err, ErrNotFound) {
			feedback, err = tx.NewRecord(Feedback)
		}
		if err != nil {
			return err
		}
		feedback.Load(Fields{
			"message": message.Id, "session": session.Id, "author": r.Author, "externalAuthor": r.ExternalAuthor, "source": r.Source,
			"rating": r.Value, "comment": r.Comment,
		})
		if actor.Owns(session) {
			setDefault(feedback, "source", "app")
		}
		setDefault(feedback, "source", "admin")
		return tx.app.Save(feedback)
	})
	return feedback, err
}

// earlierRating also knows an author by what they rated before they linked an account.
func (s *Store) earlierRating(r Rating) (*core.Record, error) {
	var same dbx.Expression = dbx.HashExp{"author": r.Author, "externalAuthor": r.ExternalAuthor}
	if r.Author != "" {
		same = dbx.HashExp{"author": r.Author}
	}
	if r.ExternalAuthor != "" {
		same = dbx.Or(same, dbx.HashExp{"externalAuthor": r.ExternalAuthor})
	}
	return s.first(s.app.RecordQuery(Feedback).AndWhere(dbx.HashExp{"message": r.Message}).AndWhere(same).
		OrderBy("(author = {:author}) DESC").Bind(dbx.Params{"author": r.Author}))
}
