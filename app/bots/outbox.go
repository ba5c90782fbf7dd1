package bots

import (
	"context"
	"maps"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

const deliveries = "bot_deliveries"

// delivery is a reply, or a note of the bot's own, that the messenger does not yet
// show in full. Its row is deleted once it does.
type delivery struct {
	ID string `db:"id"`
	Place
	Task string `db:"task"`
	Note string `db:"note"`
	// Posted are the messages so far.
	Posted types.JSONArray[posted] `db:"posted"`
	// Posting means that one more may have arrived without its id coming back.
	Posting bool `db:"posting"`
	// Calls are the ids of the tool calls that have messages of their own, in their order.
	Calls types.JSONArray[string] `db:"calls"`
	// Pictures counts those that have been sent.
	Pictures int `db:"pictures"`
}

type posted struct {
	ID string `json:"id"`
	// Digest is that of the part that the message shows, or "" if that is not known.
	Digest string `json:"digest"`
}

// addDelivery stores a delivery to the update's place.
func (u *updateTx) addDelivery(row dbx.Params) error {
	maps.Copy(row, dbx.Params{
		"id": core.GenerateDefaultRandomId(), "bot": u.bot.Id,
		"room": u.Place.Room, "thread": u.Place.Thread, "message": u.Place.Message,
	})
	_, err := u.tx.DB().Insert(deliveries, row).Execute()
	return err
}

// sendNote answers in the bot's own words, unless the same note is still waiting. That keeps
// people from growing the queue by repeating themselves.
func (u *updateTx) sendNote(note string) error {
	var waiting int
	err := u.tx.DB().Select("count(*)").From(deliveries).Where(dbx.HashExp{
		"bot": u.bot.Id, "room": u.Place.Room, "thread": u.Place.Thread,
		"note": note, "posting": false, "posted": "[]",
	}).Row(&waiting)
	if err != nil || waiting > 0 {
		return err
	}
	return u.addDelivery(dbx.Params{"note": note})
}

// oldestDue selects the oldest delivery of each place, but for those of a chat that waits for approval.
const oldestDue = `SELECT * FROM bot_deliveries WHERE position IN (
	SELECT min(position) FROM bot_deliveries AS due WHERE bot = {:bot} AND parked = '' AND NOT EXISTS (
		SELECT 1 FROM bot_deliveries WHERE session = due.session AND parked != '')
	GROUP BY room, thread)`

// dispatch keeps the oldest delivery of each place under way, so that replies come in order.
func (w *worker) dispatch(ctx context.Context) {
	w.unparkChanged()
	w.servePlaces(ctx, w.queued, func() (map[Place]func(), error) {
		var oldest []delivery
		err := w.app.DB().NewQuery(oldestDue).Bind(dbx.Params{"bot": w.bot.Id}).All(&oldest)
		jobs := map[Place]func(){}
		for _, d := range oldest {
			jobs[Place{Room: d.Room, Thread: d.Thread}] = func() { w.deliver(ctx, d) }
		}
		return jobs, err
	})
}
