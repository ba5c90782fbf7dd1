package chat

import (
	"cmp"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A reported chat is a tree of one branch, whose messages arrive in
// any order. The methods in this file put them in their places. Each takes the id
// of the message to follow, or "" for the start of the chat.

// Insert adds a new message after another.
func (e *Edit) Insert(message *Message, after string) error {
	if e.Session.Title() == "" {
		e.Session.SetUntitled(true)
	}
	e.rearranged = true
	last := after == e.Session.Head()
	message.SetParent(after)
	if err := e.Add(message); err != nil || last {
		return err
	}
	return e.repoint(after, message.Id)
}

// Move puts one of the chat's messages after another.
func (e *Edit) Move(id, after string) error {
	var parent string
	err := e.app.DB().Select("parent").From(Messages).Where(dbx.HashExp{"id": id}).Row(&parent)
	if err != nil || parent == after {
		return err
	}
	e.rearranged = true
	if err := e.repoint(id, parent); err != nil {
		return err
	}
	if err := e.repoint(after, id); err != nil {
		return err
	}
	_, err = e.app.DB().Update(Messages, dbx.Params{"parent": after}, dbx.HashExp{"id": id}).Execute()
	return problem.Wrap(err, "move message %s", id)
}

// Adopt takes a message out of another chat, with its id and its ratings.
func (e *Edit) Adopt(message *Message, after string) error {
	ratings, err := records.All[Feedback](e.app, dbx.HashExp{"message": message.Id})
	if err != nil {
		return err
	}
	adopted := AsMessage(core.NewRecord(message.Collection()))
	adopted.Load(message.FieldsData())
	if err := e.DeleteMessage(message); err != nil {
		return err
	}
	if err := e.Insert(adopted, after); err != nil {
		return err
	}
	for _, rating := range ratings {
		rating.MarkAsNew()
		rating.SetSession(e.Session.Id)
		if err := e.app.Save(rating); err != nil {
			return fmt.Errorf("move a rating: %w", err)
		}
	}
	return nil
}

// repoint makes what follows one message, be it the head, follow another.
func (e *Edit) repoint(from, to string) error {
	if e.Session.Head() == from {
		e.Session.SetHead(to)
	}
	_, err := e.app.DB().Update(Messages, dbx.Params{"parent": to},
		dbx.And(dbx.HashExp{"session": e.Session.Id, "parent": from}, dbx.Not(dbx.HashExp{"id": to}))).Execute()
	return problem.Wrap(err, "move what follows message %s", from)
}

// Last returns the id of the last message that meets an SQL condition, or "" if
// none does. It reads no further back than that.
func (e *Edit) Last(condition string, params dbx.Params) (id string, err error) {
	err = e.app.DB().NewQuery(`
		WITH RECURSIVE branch (at) AS (
			SELECT {:head}
			UNION SELECT parent FROM branch CROSS JOIN messages ON id = at WHERE NOT (` + condition + `)
		)
		SELECT coalesce(max(id), '') FROM branch CROSS JOIN messages ON id = at WHERE ` + condition).
		Bind(dbx.Params{"head": e.Session.Head()}).Bind(params).Row(&id)
	return id, problem.Wrap(err, "walk back through the chat")
}

// describeReported takes the title, the preview and the last activity from the ends
// of the branch, so that none depends on the order in which its messages came.
func (e *Edit) describeReported() error {
	id, err := e.Last("role IN ('user', 'assistant')", nil)
	if err != nil {
		return err
	}
	last, err := records.ByID[Message](e.app, cmp.Or(id, e.Session.Head()))
	if err != nil {
		return problem.IgnoreNotFound(err) // the chat is empty
	}
	e.Session.SetLastActivity(last.SentAt())
	e.Session.SetPreview("")
	if id != "" {
		e.preview(last)
	}
	if !e.Session.Untitled() {
		return nil
	}

	title, err := e.openingWords()
	e.Session.SetTitle(title)
	return problem.Wrap(err, "find the chat's first words")
}

// openingWords is the start of the first user message that has anything to show.
func (e *Edit) openingWords() (string, error) {
	for after := ""; ; {
		next, err := records.First[Message](e.app, dbx.NewExp(`id = (
			WITH RECURSIVE branch (at, found) AS (
				SELECT {:after}, FALSE
				UNION SELECT id, role = 'user' FROM branch CROSS JOIN messages ON session = {:session} AND parent = at
				WHERE NOT found
			)
			SELECT at FROM branch WHERE found)`, dbx.Params{"session": e.Session.Id, "after": after}))
		if err != nil {
			return "", problem.IgnoreNotFound(err)
		}
		if words := next.Excerpt(titleLength); words != "" {
			return words, nil
		}
		after = next.Id
	}
}
