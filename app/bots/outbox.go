package bots

import (
	"context"
	"maps"
	"time"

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

// dispatch keeps the oldest delivery of each place under way, so that replies come in
// order and no place waits for another.
func (w *worker) dispatch(ctx context.Context) {
	busy, finished := map[Place]bool{}, make(chan Place)
	for {
		var oldest []delivery
		var retry <-chan time.Time
		err := w.app.DB().NewQuery(`SELECT * FROM bot_deliveries WHERE position IN (
			SELECT min(position) FROM bot_deliveries WHERE bot = {:bot} GROUP BY room, thread)`).
			Bind(dbx.Params{"bot": w.bot.Id}).All(&oldest)
		if err != nil {
			w.warn("A bot cannot read its deliveries", err)
			retry = time.After(time.Second)
		}
		for _, d := range oldest {
			place := Place{Room: d.Room, Thread: d.Thread}
			if busy[place] {
				continue
			}
			busy[place] = true
			w.goroutines.Go(func() {
				w.deliver(ctx, d)
				select {
				case finished <- place:
				case <-ctx.Done():
				}
			})
		}

		select {
		case place := <-finished:
			delete(busy, place)
		case <-w.queued:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}
