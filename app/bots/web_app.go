package bots

import (
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A linked user can also write in their direct chat in the web app. A reply is shown where it was
// asked for, so the messenger hears of the web app only where that affects a message written in it.

const (
	otherBranchNote = "This chat has another version in the web app, and I go on from that one."
	earlierNote     = "First comes the reply that you asked for in the web app."
)

// catchUp comes before a prompt is added to a chat. If the prompt has to wait for replies that were asked
// for in the web app, they are delivered here too, since one of them may ask for approval and wait for days.
func (u *updateTx) catchUp(session *chat.Session) error {
	var latest string
	err := u.tx.DB().Select("latest_reply").From("bot_chats").Where(dbx.HashExp{"session": session.Id}).Row(&latest)
	if err != nil || session.Owner() == "" || session.Head() == latest {
		return problem.Wrap(err, "read the chat's latest reply")
	}
	branch, err := u.chats.BranchIDs(session)
	if err != nil {
		return err
	}
	if latest != "" && !slices.Contains(branch, latest) {
		if err := u.sendNote(otherBranchNote); err != nil {
			return err
		}
	}
	tasks, err := u.tasksAskedElsewhere(session)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if !slices.Contains(branch, task.Id) {
			continue
		}
		if err := u.sendNote(earlierNote); err != nil {
			return err
		}
		if err := u.deliverReply(session.Id, task.Id); err != nil {
			return err
		}
	}
	return nil
}

// tasksAskedElsewhere lists a chat's unfinished tasks that no messenger is shown, oldest first.
// The chat may be nil.
func (u *updateTx) tasksAskedElsewhere(session *chat.Session) ([]*chat.Task, error) {
	if session == nil {
		return nil, nil
	}
	undelivered := dbx.NewExp(`completedAt = '' AND NOT EXISTS (SELECT 1 FROM bot_deliveries WHERE task = tasks.id)`)
	return records.All[chat.Task](u.tx, dbx.And(dbx.HashExp{"session": session.Id}, undelivered), "(+rowid)")
}

// deliverReply has a task's reply shown in the update's place, where its sender may approve its calls.
func (u *updateTx) deliverReply(session, task string) error {
	_, err := u.tx.DB().Update("bot_chats", dbx.Params{"latest_reply": task}, dbx.HashExp{"session": session}).Execute()
	if err != nil {
		return problem.Wrap(err, "note the chat's latest reply")
	}
	return u.addDelivery(dbx.Params{"session": session, "task": task, "sender": u.Sender})
}
