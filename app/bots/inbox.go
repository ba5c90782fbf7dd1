package bots

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/usage"
)

// keyLifetime is well past the day for which the messengers repeat an update.
const keyLifetime = 7 * 24 * time.Hour

// Inbox takes what a Messenger hears. When a method returns nil, all that follows
// from the update is committed, and a repeat of it will change nothing.
type Inbox struct{ worker *worker }

// Connected reports that updates are flowing.
func (in *Inbox) Connected(identity Identity) {
	in.worker.updateStatus(func(s *Status) {
		if s.State != connected {
			s.connectedAt = time.Now()
		}
		s.State, s.Identity, s.Error, s.RetryAt = connected, identity, "", types.DateTime{}
	})
}

// LacksScopes reports the permissions that the bot needs and has not been given.
func (in *Inbox) LacksScopes(scopes []string) {
	in.worker.updateStatus(func(s *Status) { s.MissingScopes = scopes })
}

// Receive starts the reply to a message, or obeys the command in it.
func (in *Inbox) Receive(ctx context.Context, m Message) error {
	defer in.worker.held.notify()
	if m.Aside {
		return in.holdAside(m)
	}
	if m.Edited {
		m.Key += " edited" // one note for each message, however often it is edited
	}
	var stopping []*chat.Task
	err := explainRefusal(func(u *updateTx) (err error) {
		stopping, err = u.handle(m)
		return err
	}, func(handle func(*updateTx) error) error {
		return in.once(m.Update, handle)
	})
	if err != nil {
		return err
	}
	return in.worker.replies.CancelAll(ctx, stopping)
}

// explainRefusal has commit run handle, or else a note on why the message is refused.
// A refusal would recur at every repeat, and hold up all the messages behind this one.
func explainRefusal(handle func(*updateTx) error, commit func(func(*updateTx) error) error) error {
	err := commit(handle)
	if exceeded, ok := errors.AsType[*usage.ExceededError](err); ok {
		return commit(func(u *updateTx) error { return u.sendNote("I cannot answer that. " + exceeded.Error()) })
	}
	reason := refusalReason(err)
	if reason == "" {
		return err
	}
	return commit(func(u *updateTx) error { return u.sendNote("I cannot answer that: " + reason + ".") })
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
	ledger  *usage.Ledger
}

func (w *worker) transact(update Update, fn func(*updateTx) error) error {
	return w.app.RunInTransaction(func(tx core.App) error {
		return fn(&updateTx{
			Update: update, bot: w.bot, service: w.service, tx: tx, chats: w.chats.In(tx), ledger: w.ledger,
		})
	})
}

// once runs fn in the transaction that stores the update's key, unless that key is stored already.
func (in *Inbox) once(update Update, fn func(*updateTx) error) error {
	defer in.worker.queued.notify()
	return in.worker.transact(update, func(u *updateTx) error {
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

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
