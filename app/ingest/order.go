package ingest

import (
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/records"
)

// Confirmed messages stand in file order, whatever their times. A preview has only
// its time to go by: it follows the last confirmed message that is not newer, and
// previews that follow the same one are in previewOrder.
const previewOrder = "sentAt, role = 'assistant', eventId"

// placeByTime returns the message that an event's preview follows.
func placeByTime(edit *chat.Edit, e event) (string, error) {
	return edit.Last(
		"iif(provisional, ("+previewOrder+") < ({:at}, {:role} = 'assistant', {:event}), sentAt <= {:at})",
		dbx.Params{"at": records.Date(e.at), "role": e.role, "event": e.id})
}

type link struct {
	ID     string `db:"id"`
	Parent string `db:"parent"`
	SentAt string `db:"sentAt"`
}

// placePreviews restores that order after a sync has put messages among a chat's
// previews. It reads before it takes the writer: the thread's lock keeps the chat still.
func placePreviews(db database, session string) error {
	var previews, confirmed []link
	inChat := dbx.Params{"session": session}
	err := db.app.DB().NewQuery(`SELECT id, parent, sentAt FROM messages INDEXED BY idx_messages_provisional
		WHERE session = {:session} AND provisional = TRUE ORDER BY ` + previewOrder).Bind(inChat).All(&previews)
	if err != nil || len(previews) == 0 {
		return err
	}
	// From the last one back to the one that the oldest preview follows.
	err = db.app.DB().NewQuery(`
		WITH RECURSIVE line (id, parent, sentAt, provisional) AS (
			SELECT '', head, '', TRUE FROM sessions WHERE id = {:session}
			UNION
			SELECT m.id, m.parent, m.sentAt, m.provisional FROM line CROSS JOIN messages m ON m.id = line.parent
			WHERE line.provisional OR line.sentAt > {:oldest}
		)
		SELECT id, parent, sentAt FROM line WHERE NOT provisional`).
		Bind(inChat).Bind(dbx.Params{"oldest": previews[0].SentAt}).All(&confirmed)
	if err != nil {
		return err
	}

	follows, misplaced := make([]string, len(previews)), false
	for i, preview := range slices.Backward(previews) {
		for len(confirmed) > 0 && confirmed[0].SentAt > preview.SentAt {
			confirmed = confirmed[1:]
		}
		if len(confirmed) > 0 {
			follows[i] = confirmed[0].ID
		}
		if i > 0 && (len(confirmed) == 0 || confirmed[0].SentAt <= previews[i-1].SentAt) {
			follows[i] = previews[i-1].ID
		}
		misplaced = misplaced || follows[i] != preview.Parent
	}
	if !misplaced {
		return nil
	}
	return db.chats.Edit(session, func(edit *chat.Edit) error {
		for i, preview := range previews {
			if err := edit.Move(preview.ID, follows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
