package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
	"github.com/chatkeep/chatkeep/app/usage"
)

// Messages' roles.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
	RoleSummary   = "summary"
	RoleSystem    = "system"
)

// isTurn reports whether messages of this role are turns of the conversation.
func isTurn(role string) bool { return role == RoleUser || role == RoleAssistant }

// NewMessage returns an unsaved message, for Edit.Add.
func (s *Store) NewMessage() (*Message, error) { return records.New[Message](s.app) }

// Edit is a transaction on one chat.
type Edit struct {
	*Store
	// Session was read inside the transaction, and is saved at its end.
	Session *Session

	unindexed  []search.Entry
	rearranged bool // the order of a reported chat has changed
	// isTitledByText says that the edit has given the chat the first words of a message as its title.
	isTitledByText bool
	// hasLostPrompt says that a user message, which may be where search found the title, is gone or changed.
	hasLostPrompt bool
	// idStem starts each id that the edit makes, so that an import touches few pages of the indexes on ids.
	idStem string
	// chosen is the shared agent that the edit has given the session, if any.
	chosen *agent.Agent
	// before is the session as it is stored, once that has been asked for.
	before *Session
}

// stored is Session.Stored, which copies every field each time.
func (e *Edit) stored() *Session {
	if e.before == nil {
		e.before = e.Session.Stored()
	}
	return e.before
}

// Edit runs fn in a transaction on the session, or returns ErrNotFound. It checks
// no access. Every change to a session goes through it, because one made to a
// record read earlier would roll back the head and the counts.
func (s *Store) Edit(sessionID string, fn func(*Edit) error) error {
	return s.Transact(func(tx *Store) error {
		session, err := records.ByID[Session](tx.app, sessionID)
		if err != nil {
			return err
		}
		return tx.edit(session, fn)
	})
}

// edit is Edit for a session that is new, or was read in the store's transaction.
func (s *Store) edit(session *Session, fn func(*Edit) error) error {
	isNew := session.IsNew()
	if isNew { // clients hear of a chat before its messages
		records.Announce(context.Background(), s.root, s.app, session.Record)
	}
	e := &Edit{Store: s, Session: session}
	err := fn(e)
	if err == nil && e.rearranged {
		err = e.describeReported()
	}
	if err != nil {
		return err
	}
	if !isNew {
		records.Announce(context.Background(), s.root, s.app, session.Record)
	}
	return e.save()
}

// Add is the one way in for a new message, whether sent, generated, ingested or
// imported. The caller sets its parent. The head follows a message that extends
// the current branch, unless it belongs to a task, which has moved the head already.
func (e *Edit) Add(message *Message) error {
	message.SetSession(e.Session.Id)
	if message.SentAt().IsZero() {
		message.SetSentAt(types.NowDateTime())
	}
	if err := e.insert(message); err != nil {
		return fmt.Errorf("save the message: %w", err)
	}
	e.index(message)

	if message.Task() == "" && message.Parent() == e.Session.Head() {
		e.Session.SetHead(message.Id)
	}
	role := message.Role()
	if !isTurn(role) {
		return nil
	}
	if role == RoleUser && e.Session.Title() == "" {
		e.Session.SetTitle(message.Excerpt(titleLength))
		e.isTitledByText = strings.TrimSpace(message.Content()) != ""
	}
	// History can arrive late, and must not move the chat back in time.
	sentAt, first := message.SentAt(), e.Session.MessageCount() == 0
	if first || !sentAt.Before(e.Session.LastActivity()) {
		e.Session.SetLastActivity(sentAt)
		e.preview(message)
	}
	e.count(role, +1)
	return nil
}

// Import adds a message that no task wrote, after the head unless it names a
// parent. It starts no reply.
func (s *Store) Import(message *Message) error {
	if message.namesStoredFiles() {
		return problem.Invalid("files", "a new message's files must be uploaded with it")
	}
	err := s.Edit(message.Session(), func(e *Edit) (err error) {
		message.Id, err = e.freeID(message.Id)
		if err != nil {
			return err
		}
		if message.Parent() == "" {
			message.SetParent(e.Session.Head())
		} else if _, err := e.node(e.Session.Id, message.Parent()); err != nil {
			return problem.NotFoundAsInvalid(err, "parent", noSuchMessage)
		}
		message.SetTask("")
		if err := e.Add(message); err != nil {
			return err
		}
		return e.recordUsage(message)
	})
	return problem.NotFoundAsInvalid(err, "session", noSuchChat)
}

// recordUsage puts in the ledger the tokens of a reply that a program has made elsewhere.
func (e *Edit) recordUsage(message *Message) error {
	var used model.Usage
	_ = json.Unmarshal([]byte(message.Usage()), &used) // it may be any JSON
	if e.opts.Ledger == nil || message.Role() != RoleAssistant || used == (model.Usage{}) {
		return nil
	}
	payer := usage.PayerOf(access.Actor{ID: e.Session.Owner()})
	charge := usage.Charge{Payer: payer, Kind: usage.ForReply, Session: e.Session.Id, Task: message.Id}
	author := cmp.Or(message.Agent(), e.Session.Agent())
	return e.opts.Ledger.AddPast(e.app, charge, author, message.SentAt().Time(), used)
}

// Amend saves changes to what a stored message says. Its place in the chat is fixed.
func (e *Edit) Amend(message *Message) error { return e.amend(message, e.app.Save) }

// AmendUploaded is Amend for a message that names files which Upload has stored.
func (e *Edit) AmendUploaded(message *Message) error {
	if err := records.Validate(e.app, message.Record, message.Collection().Fields); err != nil {
		return fmt.Errorf("check the message: %w", err)
	}
	return e.amend(message, e.app.SaveNoValidate)
}

func (e *Edit) amend(message *Message, save func(core.Model) error) error {
	moved := records.Changed(message.Record, message.Original(), "session", "parent", "task")
	if len(moved) > 0 {
		return problem.Invalid(moved[0], "a message cannot be moved")
	}
	continued, err := records.Exists(e.app, `SELECT 1 FROM tasks WHERE continues = ? AND `+unfinished, message.Id)
	if err != nil {
		return fmt.Errorf("look for a reply that continues the message: %w", err)
	}
	if continued {
		return problem.Invalid("content", "a reply is continuing this message; stop it first")
	}
	if err := save(message); err != nil {
		return fmt.Errorf("save the message: %w", err)
	}
	if err := e.unindex(message.Id); err != nil {
		return err
	}
	e.hasLostPrompt = e.hasLostPrompt || message.Stored().Role() == RoleUser
	e.index(message)
	e.count(message.Stored().Role(), -1)
	e.count(message.Role(), +1)
	return e.refreshPreview()
}

// count notes that a message has come or gone. The revision, unlike the counts and
// dates, differs after every change, and so tells whether insights are out of date.
func (e *Edit) count(role string, by int) {
	if !access.IsAdminOnly(role) {
		e.Session.SetRevision(e.Session.Revision() + 1)
	}
	if isTurn(role) {
		e.Session.SetMessageCount(e.Session.MessageCount() + by)
	}
	if role == RoleUser {
		e.Session.SetUserMessageCount(e.Session.UserMessageCount() + by)
	}
}

func (e *Edit) preview(message *Message) {
	if text := message.displayText(); text != "" {
		e.Session.SetPreview(string(oneLine(text, previewLength)))
	}
}

// refreshPreview takes the preview from the newest message that is left.
func (e *Edit) refreshPreview() error {
	if e.Session.Reported() {
		e.rearranged = true
		return nil
	}
	e.Session.SetPreview("")
	turns := dbx.HashExp{"session": e.Session.Id, "role": []any{RoleUser, RoleAssistant}}
	notEmpty := dbx.NewExp("content != '' OR files != '[]'")
	newest, err := records.First[Message](e.app, dbx.And(turns, notEmpty), "sentAt DESC", "rowid DESC")
	if err == nil {
		e.preview(newest)
	}
	return problem.IgnoreNotFound(err)
}
