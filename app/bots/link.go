package bots

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// This file links a person in a messenger to a user, by a code that the user sends to the bot.

const (
	// A code has 60 bits, which nobody guesses in its lifetime.
	codeLength   = 12
	codeLifetime = 10 * time.Minute

	linkedNote     = "Linked. Your chats with me now appear in Chatkeep, and you can go on with them there."
	badCodeNote    = "That code is wrong, used or expired. Get a new one in Chatkeep under Settings, Account."
	voidedCodeNote = "Others can read a code here, so it no longer works. Send me a new one in a direct message."
)

// LinkCode is what a user sends to a bot to show which account there is theirs.
type LinkCode struct {
	Code      string         `json:"code"`
	ExpiresAt types.DateTime `json:"expiresAt"`
}

// NewLinkCode returns a code for one use, in place of the user's earlier one.
func (h *Hub) NewLinkCode(user string) (LinkCode, error) {
	code := LinkCode{rand.Text()[:codeLength], types.NowDateTime().Add(codeLifetime)}
	_, err := execute(h.app,
		`INSERT OR REPLACE INTO bot_codes (user, digest, expires) VALUES ({:user}, {:digest}, {:expires})`,
		dbx.Params{"user": user, "digest": codeDigest(code.Code), "expires": code.ExpiresAt.Unix()})
	return code, problem.Wrap(err, "store the link code")
}

func codeDigest(code string) string { return digest(strings.ToUpper(code)) }

// redeem uses a code up, and returns its user or "".
func (u *updateTx) redeem(code string) (user string, err error) {
	const query = `DELETE FROM bot_codes WHERE digest = {:digest} AND expires > unixepoch()
		AND NOT (SELECT suspended FROM users WHERE id = bot_codes.user) RETURNING user`
	err = u.tx.DB().NewQuery(query).Bind(dbx.Params{"digest": codeDigest(code)}).Row(&user)
	return user, problem.Wrap(ignoreNoRows(err), "redeem the link code")
}

// voidPublicCode uses up a code that was sent where others can read it.
func (u *updateTx) voidPublicCode(person *Person, code string) error {
	if _, err := u.redeem(code); err != nil || !person.isAdmitted() {
		return err
	}
	return u.sendNote(voidedCodeNote)
}

// link ties the person to a code's user, who also gets their direct chats so far.
func (u *updateTx) link(person *Person, code string) error {
	user, err := u.redeem(code)
	if err != nil {
		return err
	}
	if user == "" {
		return u.sendNote(badCodeNote)
	}
	if err := unlink(u.tx, u.service, user); err != nil {
		return err
	}
	person.SetUser(user)
	if err := u.tx.Save(person); err != nil {
		return fmt.Errorf("link the person: %w", err)
	}

	var sessions []string
	err = u.tx.DB().Select("id").From(chat.Sessions).InnerJoin("bot_chats", dbx.NewExp("session = id")).
		Where(dbx.HashExp{"service": u.service, "externalUser": u.Sender, "owner": ""}).Column(&sessions)
	if err != nil {
		return fmt.Errorf("list the person's chats: %w", err)
	}
	for _, id := range sessions {
		if err := u.chats.HandOver(id, user); err != nil {
			return fmt.Errorf("give a chat to the user: %w", err)
		}
	}
	return u.sendNote(linkedNote)
}

// LinksOthers reports whether anyone but this user has linked their account at a service.
func LinksOthers(app core.App, service, user string) (bool, error) {
	linked, err := records.Exists(app, `SELECT 1 FROM bot_people WHERE service = ? AND user NOT IN ('', ?)`,
		service, user)
	return linked, problem.Wrap(err, "look for linked people")
}

// Unlink ends a user's link to a service, if they have one. They keep their chats.
func (h *Hub) Unlink(service, user string) error { return unlink(h.app, service, user) }

func unlink(tx core.App, service, user string) error {
	_, err := execute(tx, `UPDATE bot_people SET user = '' WHERE service = {:service} AND user = {:user}`,
		dbx.Params{"service": service, "user": user})
	return problem.Wrap(err, "unlink the user's messenger")
}

// UnlinkAll ends a user's links to all services, and voids their unused code. They keep their chats.
func UnlinkAll(tx core.App, user string) error {
	params := dbx.Params{"user": user}
	// Only the link tells a bot of a suspension, so someone who is also allowed would get answers again.
	const query = `UPDATE bot_people SET user = '',
		allowed = allowed AND NOT EXISTS (SELECT 1 FROM users WHERE id = {:user} AND suspended) WHERE user = {:user}`
	if _, err := execute(tx, query, params); err != nil {
		return fmt.Errorf("unlink the user's messengers: %w", err)
	}
	if _, err := execute(tx, `DELETE FROM bot_codes WHERE user = {:user}`, params); err != nil {
		return fmt.Errorf("void the user's link code: %w", err)
	}
	return nil
}
