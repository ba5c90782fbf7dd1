package bots

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// keyLifetime is well past the day for which the messengers repeat an update.
const keyLifetime = 7 * 24 * time.Hour

// The bot's own words, in Markdown.
const (
	helpNote = "Write to me, and I will answer. In a group, mention me.\n\n" +
		"/new starts a fresh chat\n/stop stops the reply\n/link CODE links your Chatkeep account"
	newChatNote  = "Started a fresh chat."
	idleNote     = "No reply is being written."
	textOnlyNote = "I can only read text. Please send your message without the attachment."
	editNote     = "I do not follow edits. Please send that as a new message."
)

// Inbox takes what a Messenger hears. When a method returns nil, all that follows
// from the update is committed, and a repeat of it will change nothing.
type Inbox struct{ worker *worker }

// Update is something that a person did.
type Update struct {
	// Key is the same whenever the messenger repeats the update.
	Key   string
	Place Place
	// Sender is the person's id in the messenger. Name may be empty.
	Sender, Name string
}

// Message is a message that is meant for the bot.
type Message struct {
	Update
	// Text is without the mention of the bot.
	Text string
	// Direct means that nobody else is in the room.
	Direct     bool
	Attachment bool
	// Edited means that this is a later version of a message, under the same Key.
	Edited bool
}

// Connected reports that updates are flowing.
func (in *Inbox) Connected(identity Identity) {
	in.worker.updateStatus(func(s *Status) {
		s.State, s.Identity, s.Error, s.RetryAt = "connected", identity, "", types.DateTime{}
	})
}

// Receive starts the reply to a message, or obeys the command in it.
func (in *Inbox) Receive(ctx context.Context, m Message) error {
	if m.Edited {
		m.Key += " edited" // one note for each message, however often it is edited
	}
	var stopping []*chat.Task
	err := in.once(m.Update, func(u *updateTx) (err error) {
		stopping, err = u.handle(m)
		return err
	})
	// A refusal would recur at every repeat, and hold up all the updates behind this one.
	if reason := refusalReason(err); reason != "" {
		note := "I cannot answer that: " + reason + "."
		return in.once(m.Update, func(u *updateTx) error { return u.sendNote(note) })
	}
	if err != nil {
		return err
	}
	return in.worker.replies.CancelAll(ctx, stopping)
}

// refusalReason returns the words for people of an error that refuses their message, or else "".
func refusalReason(err error) string {
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		return invalid.Reason
	}
	if errors.Is(err, chat.ErrTaskLimit) {
		return chat.ErrTaskLimit.Error()
	}
	return ""
}

// updateTx is the transaction in which one update is handled.
type updateTx struct {
	Update
	bot     *Bot
	service string
	tx      core.App
	chats   *chat.Store // works in tx
}

func (in *Inbox) transact(update Update, fn func(*updateTx) error) error {
	w := in.worker
	return w.app.RunInTransaction(func(tx core.App) error {
		return fn(&updateTx{Update: update, bot: w.bot, service: w.service, tx: tx, chats: w.chats.In(tx)})
	})
}

// once runs fn in the transaction that stores the update's key, unless that key is stored already.
func (in *Inbox) once(update Update, fn func(*updateTx) error) error {
	defer in.worker.queued.notify()
	return in.transact(update, func(u *updateTx) error {
		isNew, err := u.storeKey(update.Key)
		if err != nil || !isNew {
			return err
		}
		return fn(u)
	})
}

// storeKey stores a key for keyLifetime. Keys are hashed, because they outlive a
// deleted chat, which a repeated update must not bring back.
func (u *updateTx) storeKey(key string) (isNew bool, err error) {
	now := time.Now()
	params := dbx.Params{
		"key": digest(u.service + " " + key), "now": now.Unix(), "stale": now.Add(-keyLifetime).Unix(),
	}
	if _, err := execute(u.tx, `DELETE FROM bot_inbox WHERE received < {:stale}`, params); err != nil {
		return false, fmt.Errorf("delete old keys: %w", err)
	}
	added, err := execute(u.tx, `INSERT OR IGNORE INTO bot_inbox (key, received) VALUES ({:key}, {:now})`, params)
	return added > 0, problem.Wrap(err, "store the key")
}

// handle obeys a message's command, or sends it as a prompt. It returns the tasks that the message
// asks to stop, since stopping one takes a transaction of its own.
func (u *updateTx) handle(m Message) (stop []*chat.Task, err error) {
	person, err := u.findOrAddSender()
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(m.Text)
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	command, argument := strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
	switch {
	case m.Direct && (command == "/link" || command == "/start" && argument != ""): // a t.me link sends /start
		return nil, u.link(person, argument)
	case command == "/link":
		return nil, u.voidPublicCode(person, argument)
	case !person.isAdmitted() && m.Direct:
		return nil, u.refuseStranger(person, command == "/start")
	case !person.isAdmitted():
		return nil, nil
	case m.Edited:
		return nil, u.sendNote(editNote)
	case m.Attachment:
		return nil, u.sendNote(textOnlyNote)
	case command == "/start" || command == "/help" || text == "":
		return nil, u.sendNote(helpNote)
	case command == "/stop":
		stop, err = u.unfinishedTasks()
		if err == nil && len(stop) == 0 {
			err = u.sendNote(idleNote)
		}
		return stop, err
	case command == "/new":
		if err := u.archiveChat(); err != nil {
			return nil, err
		}
		text = argument
		if text == "" {
			return nil, u.sendNote(newChatNote)
		}
	}
	return nil, u.sendPrompt(person, text, m.Direct)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
