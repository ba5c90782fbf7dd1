package importer

import (
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
)

// An imported chat may move on to another server in a Chatkeep export. Its key there lists all that
// it has been, as in "chatgpt:ID chatkeep:SESSION", so that the first file is still known as its source.

const (
	// movedFrom precedes the id that a chat had on an earlier server.
	movedFrom    = " chatkeep:"
	maxKeyLength = 1000
)

// followMoves gives a chat and its messages the keys under which they are kept here, or will be.
func (r *run) followMoves(c format.Chat) (format.Chat, error) {
	if id, err := r.findSession(r.app, c); id != "" || err != nil {
		return c, err
	}
	if native := c.Native; native != nil && native.Channel == "import" && native.SessionKey != "" {
		key := native.SessionKey + " " + c.Key
		if len(key) <= maxKeyLength {
			c.Key = key
		}
	}

	// SQLite would rather take the index on the channel, and so read every chat that has been imported.
	var stored string
	err := r.app.DB().NewQuery(`
		SELECT sessionKey FROM sessions INDEXED BY idx_sessions_imported
		WHERE channel = 'import' AND owner = {:owner} AND sessionKey BETWEEN {:key} AND {:moved} || char(0x10FFFF)
			AND (sessionKey = {:key} OR sessionKey > {:moved})
		ORDER BY sessionKey LIMIT 1`).
		Bind(dbx.Params{"owner": r.User.ID, "key": c.Key, "moved": c.Key + movedFrom}).Row(&stored)
	if errors.Is(err, sql.ErrNoRows) {
		return c, nil
	}
	if err != nil {
		return c, problem.Wrap(err, "look for a moved chat")
	}

	// On each server, a message got an id that became its key on the next.
	c.Messages = slices.Clone(c.Messages)
	for _, session := range strings.Split(strings.TrimPrefix(stored, c.Key), movedFrom)[1:] {
		c.Head = importedRef(session, c.Head)
		for i := range c.Messages {
			m := &c.Messages[i]
			m.Key, m.Parent = importedID(session, m.Key), importedRef(session, m.Parent)
		}
	}
	c.Key = stored
	return c, nil
}
