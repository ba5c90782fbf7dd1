package importer

import (
	"crypto/sha256"
	"database/sql"
	"encoding/base32"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// importedID is the id of an imported message. It follows from the message's key,
// which is how a second import knows it, and from the session's random id, so that
// a file cannot aim it at another chat.
func importedID(session, key string) string {
	sum := sha256.Sum256([]byte(session + key))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:15])
}

// importedRef is importedID for a key that may be empty.
func importedRef(session, key string) string {
	if key == "" {
		return ""
	}
	return importedID(session, key)
}

// lacking returns those messages that the session does not have under their ids.
func lacking(
	app core.App, session string, messages []format.Message, idOf func(session, key string) string,
) ([]format.Message, error) {
	ids := make(types.JSONArray[string], len(messages))
	for i, m := range messages {
		ids[i] = idOf(session, m.Key)
	}
	var absent []int
	err := app.DB().NewQuery(`
		SELECT key FROM json_each({:ids}) wanted
		WHERE (SELECT session FROM messages WHERE id = wanted.value) IS NOT {:session}
		ORDER BY key`).Bind(dbx.Params{"ids": ids, "session": session}).Column(&absent)
	lacked := make([]format.Message, len(absent))
	for i, at := range absent {
		lacked[i] = messages[at]
	}
	return lacked, err
}

// hasOriginal reports whether a Chatkeep export came from this very history, and
// holds nothing more. If it does hold more, it becomes a copy: a file must not put
// words into a chat that took place here.
func (r *run) hasOriginal(c format.Chat) (bool, error) {
	if c.Native == nil {
		return false, nil
	}
	session, err := r.chats.Session(r.User, c.Native.ID)
	if errors.Is(err, problem.ErrNotFound) || (err == nil && !r.User.Owns(session.Access())) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	lacked, err := lacking(r.app, session.Id, c.Messages, func(_, key string) string { return key })
	return len(lacked) == 0, err
}

// findSession returns the id of the user's session for a chat, or "".
func (r *run) findSession(app core.App, c format.Chat) (id string, err error) {
	err = app.DB().NewQuery(`
		SELECT id FROM sessions WHERE channel = 'import' AND owner = {:owner} AND sessionKey = {:key}`).
		Bind(dbx.Params{"owner": r.User.ID, "key": sessionKey(c)}).Row(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}

func sessionKey(c format.Chat) string { return clip(c.Key, maxKeyLength) }
