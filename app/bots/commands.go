package bots

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/chatkeep/chatkeep/app/chat"
)

// The bot's own words, in Markdown.
const (
	helpNote = "Write to me, and I will answer. In a group, mention me.\n\n" +
		"/new starts a fresh chat\n/stop stops the reply\n/link CODE links your Chatkeep account"
	newChatNote = "Started a fresh chat."
	idleNote    = "No reply is being written."
	stoppedNote = "Stopped."
	editNote    = "I do not follow edits. Please send that as a new message."
)

// handle obeys a message's command, or sends it as a prompt. It returns the tasks that the message
// asks to stop, since stopping one takes a transaction of its own.
func (u *updateTx) handle(m Message) (stop []*chat.Task, err error) {
	person, err := u.findOrAddSender()
	if err != nil {
		return nil, err
	}
	command, argument := m.command()
	switch {
	case m.Direct && (command == "/link" || command == "/start" && argument != ""): // a t.me link sends /start
		return nil, u.link(person, argument)
	case command == "/link":
		return nil, u.voidPublicCode(person, argument)
	case !person.isAdmitted() && (m.Direct || m.Anonymous): // an anonymous admin may be allowed in person
		return nil, u.refuseStranger(person, command == "/start")
	case !person.isAdmitted():
		return nil, nil
	case m.Edited:
		return nil, u.sendNote(editNote)
	case command == "/stop":
		return u.stop(chatOwner(person, m))
	default:
		return nil, u.answerOrHold(person, m)
	}
}

// stop drops the place's held messages, and returns its tasks, with those that its owner asked for in the web app.
func (u *updateTx) stop(owner string) ([]*chat.Task, error) {
	dropped, err := u.dropHeld()
	if err != nil {
		return nil, err
	}
	session, err := u.currentChatOf(owner)
	if err != nil {
		return nil, err
	}
	elsewhere, err := u.tasksAskedElsewhere(session)
	if err != nil {
		return nil, err
	}
	tasks, err := u.unfinishedTasks()
	switch {
	case err != nil || len(tasks) > 0: // their own messages say that they have stopped
		return append(tasks, elsewhere...), err
	case dropped || len(elsewhere) > 0:
		return elsewhere, u.sendNote(stoppedNote)
	default:
		return nil, u.sendNote(idleNote)
	}
}

// answer takes a whole message whose turn it is. withFiles is its prompt, if that was prepared.
func (u *updateTx) answer(person *Person, m Message, withFiles *chat.Prompt) error {
	command, argument := m.command()
	if command == "/start" || command == "/help" || m.IsEmpty() {
		return u.sendNote(helpNote)
	}
	if command == "/new" {
		if err := u.archiveChat(chatOwner(person, m)); err != nil {
			return err
		}
		m.Text = argument
		if m.IsEmpty() {
			return u.sendNote(newChatNote)
		}
	}
	if len(m.Unreadable) > 0 {
		if err := u.sendNote(unreadableNote(m.Unreadable)); err != nil {
			return err
		}
	}
	if !m.isPrompt() {
		return nil
	}
	return u.sendPrompt(person, m, withFiles)
}

func unreadableNote(unreadable []string) string {
	return "I cannot pass on " + escapeMarkdown(strings.Join(unreadable, "; ")) + "."
}

var punctuation = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$|]")

// escapeMarkdown keeps a name that someone chose from being read as markup. It uses
// character references, since a backslash before a bracket would begin a formula.
func escapeMarkdown(text string) string {
	return punctuation.ReplaceAllStringFunc(text, func(mark string) string { return fmt.Sprintf("&#%d;", mark[0]) })
}
