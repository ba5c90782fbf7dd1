package bots

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/list"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
)

// The table bot_chats says where each chat takes place. Of a place's chats, one at
// most is current.

// sendPrompt sends a prompt to the place's chat, and has the reply delivered.
func (u *updateTx) sendPrompt(person *Person, m Message, prompt *chat.Prompt) error {
	// A group's chat has no externalUser, which is what Session.IsGroup goes by.
	var externalUser string
	if m.Direct {
		externalUser = u.Sender
	}

	session, err := u.currentChatOf(chatOwner(person, m))
	if err != nil {
		return err
	}
	if session == nil || session.Archived() {
		session, err = u.startChat(chatOwner(person, m), externalUser)
		if err != nil {
			return err
		}
	}
	if err := u.catchUp(session); err != nil {
		return err
	}
	if prompt == nil {
		m.Quotes = slices.DeleteFunc(m.Quotes, func(quote Quote) bool { return u.isLatestReply(session, quote) })
		prompt = &chat.Prompt{Content: m.prompt(person.Name())}
	}
	prompt.Session, prompt.Sender = session.Id, person.User()
	sent, err := u.chats.Send(access.Server, *prompt)
	if err != nil {
		return explainAgent(err, errChatAgentGone)
	}
	if err := errors.Join(u.noteIfParked(session.Id), u.warnOfBudget(person)); err != nil {
		return err
	}
	return u.deliverReply(session.Id, sent.Task())
}

// chatOwner is the user whose own the chat of a message is, or "".
func chatOwner(person *Person, m Message) string {
	if !m.Direct {
		return ""
	}
	return person.User()
}

// warnOfBudget says once that a budget is nearly used, since a messenger has no other place to show it.
func (u *updateTx) warnOfBudget(person *Person) error {
	status, isNew := u.ledger.TakeWarning(usage.PayerOf(access.Actor{ID: person.User()}))
	if !isNew {
		return nil
	}
	return u.sendNote(fmt.Sprintf("%d%% of your budget is used. It resets at %s UTC.",
		int(100*status.Used/status.Limit), status.ResetsAt.Time().Format("2006-01-02 15:04")))
}

// isLatestReply reports whether a quotation only repeats what the model has just said.
// In a group, answering the bot's message is the usual way to go on.
func (u *updateTx) isLatestReply(session *chat.Session, quote Quote) bool {
	if !quote.Own {
		return false
	}
	latest, err := u.chats.Message(access.Server, session.Head())
	return err == nil && strings.HasSuffix(letters(latest.Content()), letters(quote.Text))
}

// letters is what a text has in common with its Markdown.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

// currentChatRow matches the row of the current chat of the update's place.
func (u *updateTx) currentChatRow() dbx.HashExp {
	return dbx.HashExp{"service": u.service, "room": u.Place.Room, "thread": u.Place.Thread, "current": true}
}

// currentChat returns nil if the place has none.
func (u *updateTx) currentChat() (*chat.Session, error) {
	var id string
	if err := u.tx.DB().Select("session").From("bot_chats").Where(u.currentChatRow()).Row(&id); err != nil {
		return nil, ignoreNoRows(err)
	}
	return u.chats.Session(access.Server, id)
}

// currentChatOf also returns nil for a chat of another owner. Once an account is unlinked, the chat is
// its user's alone: they must not see what is written next, nor the sender reach what they write there.
func (u *updateTx) currentChatOf(owner string) (*chat.Session, error) {
	session, err := u.currentChat()
	if session == nil || session.Owner() != owner {
		return nil, err
	}
	return session, nil
}

// startChat starts a chat with the bot's agent.
func (u *updateTx) startChat(owner, externalUser string) (*chat.Session, error) {
	agentID, err := u.agentID()
	if err != nil {
		return nil, err
	}
	session, err := u.chats.CreateSession(func(session *chat.Session) {
		session.SetChannel(u.service)
		session.SetOwner(owner)
		session.SetExternalUser(externalUser)
		session.SetAgent(agentID)
	})
	if err != nil {
		return nil, explainAgent(err, errBotAgentGone)
	}
	if err := u.clearCurrentChat(); err != nil {
		return nil, err
	}
	row := dbx.Params(u.currentChatRow())
	row["session"] = session.Id
	_, err = u.tx.DB().Insert("bot_chats", row).Execute()
	return session, err
}

func (u *updateTx) clearCurrentChat() error {
	_, err := u.tx.DB().Update("bot_chats", dbx.Params{"current": false}, u.currentChatRow()).Execute()
	return err
}

func (u *updateTx) archiveChat(owner string) error {
	session, err := u.currentChatOf(owner)
	if session == nil {
		return err
	}
	err = u.chats.Edit(session.Id, func(e *chat.Edit) error {
		e.Session.SetArchived(true)
		return nil
	})
	if err != nil {
		return fmt.Errorf("archive the chat: %w", err)
	}
	return u.clearCurrentChat()
}

// unfinishedTasks are those whose replies go to the update's place, oldest first.
func (u *updateTx) unfinishedTasks() ([]*chat.Task, error) {
	var ids []string
	err := u.tx.DB().Select("task").From(deliveries).
		Where(dbx.HashExp{"bot": u.bot.Id, "room": u.Place.Room, "thread": u.Place.Thread}).Column(&ids)
	if err != nil {
		return nil, err
	}
	return u.chats.UnfinishedTasks(dbx.HashExp{"id": list.ToInterfaceSlice(ids)})
}

// Move carries a room's chats over to the new id that the messenger has given it.
func (in *Inbox) Move(room, to string) error {
	defer in.worker.queued.notify()
	params := dbx.Params{"service": in.worker.service, "bot": in.worker.bot.Id, "room": room, "to": to}
	// The buttons of a request for approval stay behind in the old room, so it is posted again.
	_, err := execute(in.worker.app, `UPDATE bot_deliveries SET room = {:to}, posted = '[]', parked = ''
		WHERE bot = {:bot} AND room = {:room} AND parked != ''`, params)
	if err != nil {
		return fmt.Errorf("move the room's requests for approval: %w", err)
	}
	_, err = execute(in.worker.app,
		`UPDATE OR IGNORE bot_chats SET room = {:to} WHERE service = {:service} AND room = {:room}`, params)
	return problem.Wrap(err, "move the room's chats")
}
