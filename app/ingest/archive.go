package ingest

import (
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
)

// A runtime archives a chat by copying its file to a new name. The chat follows,
// with its id, ratings and insights, and the live key starts afresh.

// followMove gives the live chat the archive's key, if the archive is a copy of it.
func (m *merger) followMove(db database, t *transcript) error {
	for batch, err := range t.batches() {
		if err != nil {
			return err
		}
		shared, err := findStored(db, batch, m.live)
		moved := len(shared) > 0
		if err == nil && !moved && batch[0].role == chat.RoleSummary {
			// A compaction can have taken all the events that they had in common.
			moved, err = beganBefore(db, m.live, batch[0].at)
		}
		if err != nil {
			return err
		}
		if moved {
			m.own, m.live = m.live, ""
			return db.chats.Edit(m.own, func(edit *chat.Edit) error {
				edit.Session.SetSessionKey(m.name.key)
				edit.Session.SetArchived(true)
				return nil
			})
		}
	}
	return nil
}

func beganBefore(db database, session string, at time.Time) (bool, error) {
	return records.Exists(db.app, `SELECT 1 FROM messages WHERE session = ? AND sentAt < ?`, session, records.Date(at))
}

// splitOffNext hands what follows the archive's last event to the live chat: it is
// the next conversation, whose signals came before the archive did.
func (m *merger) splitOffNext(db database) error {
	for split := false; ; split = true {
		archive, err := db.chats.Session(access.Server, m.own)
		if err != nil {
			return err
		}
		if archive.Head() == m.previous {
			if !split {
				return nil
			}
			return placePreviews(db, m.live)
		}
		err = db.transact(syncWriter, func(tx database) error {
			last, err := tx.chats.Message(access.Server, archive.Head())
			if err == nil && m.live == "" {
				m.live, err = startChat(tx, m.name.live())
			}
			if err != nil {
				return err
			}
			return tx.chats.Edit(m.live, func(edit *chat.Edit) error { return edit.Adopt(last, "") })
		})
		if err != nil {
			return err
		}
	}
}

// compactedInto returns the archive that an unknown event was compacted out of, or "".
func compactedInto(db database, archives []string, e event) (id string, err error) {
	err = db.app.DB().NewQuery(`
		SELECT coalesce((
			SELECT id FROM sessions
			WHERE id IN (SELECT value FROM json_each({:archives})) AND lastActivity >= {:at}
				AND EXISTS (SELECT 1 FROM messages WHERE session = sessions.id AND role = 'summary' AND sentAt > {:at})
			ORDER BY sessionKey), '')`).
		Bind(dbx.Params{"archives": records.JSONList(archives), "at": records.Date(e.at)}).Row(&id)
	return id, err
}
