package bots

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/wait"
)

// A message is held in the table bot_held when it cannot become a prompt in the transaction that
// stores its key: more of it may follow, something has to be downloaded, or an earlier one is held.

const (
	heldTable = "bot_held"
	// pieceWait is how long the bot listens for the next piece of a prompt.
	pieceWait = 2 * time.Second
	// piecePoll is how often it looks meanwhile.
	piecePoll = 100 * time.Millisecond
)

// errWithdrawn means that held messages were stopped while their files were fetched.
var errWithdrawn = errors.New("the held messages are gone")

// heldPrompt is the oldest held message of a place, with the pieces that go on from it.
type heldPrompt struct {
	pieces    []Message
	positions types.JSONArray[int64]
	// open means that another piece may follow the last, which came at lastHeard.
	open      bool
	lastHeard time.Time
}

func heldIn(bot string, place Place) dbx.HashExp {
	return dbx.HashExp{"bot": bot, "room": place.Room, "thread": place.Thread}
}

func isHolding(app core.App, bot string, place Place) (bool, error) {
	const query = `SELECT 1 FROM bot_held WHERE bot = ? AND room = ? AND thread = ?`
	return records.Exists(app, query, bot, place.Room, place.Thread)
}

// answerOrHold answers a message at once if it can.
func (u *updateTx) answerOrHold(person *Person, m Message) error {
	if m.InThread { // a chat that is under way has been given the start
		session, err := u.currentChat()
		if err != nil {
			return err
		}
		m.InThread = session == nil
	}
	behindOthers, err := isHolding(u.tx, u.bot.Id, m.Place)
	if err != nil {
		return err
	}
	if behindOthers || m.mayGoOn() || m.InThread || len(m.Files) > 0 {
		return u.hold(m)
	}
	return u.answer(person, m, nil)
}

func (u *updateTx) hold(m Message) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	row := dbx.Params(heldIn(u.bot.Id, m.Place))
	row["received"], row["message"] = time.Now().UnixMilli(), string(encoded)
	_, err = u.tx.DB().Insert(heldTable, row).Execute()
	return problem.Wrap(err, "hold the message")
}

// holdAside holds a message that is not addressed to the bot, if it may be a piece of one that is.
// An album or a paste mentions the bot only once.
func (in *Inbox) holdAside(m Message) error {
	w := in.worker
	holding, err := isHolding(w.app, w.bot.Id, m.Place)
	mayBegin := m.mayGoOn() && !m.Forwarded && !m.Comment
	if err != nil || m.Edited || !holding && !mayBegin {
		return err
	}
	person, err := findPerson(w.app, w.service, m.Sender)
	if err != nil || !person.isAdmitted() {
		return problem.IgnoreNotFound(err)
	}
	return in.once(m.Update, func(u *updateTx) error { return u.hold(m) })
}

// dropHeld forgets the held messages of the update's place, and reports whether there were any.
func (u *updateTx) dropHeld() (bool, error) {
	const statement = `DELETE FROM bot_held WHERE bot = {:bot} AND room = {:room} AND thread = {:thread}`
	dropped, err := execute(u.tx, statement, dbx.Params(heldIn(u.bot.Id, u.Place)))
	return dropped > 0, problem.Wrap(err, "drop the held messages")
}

// takeHeld turns held messages into prompts, in order within each place, until ctx ends.
func (w *worker) takeHeld(ctx context.Context) {
	w.servePlaces(ctx, w.held, func() (map[Place]func(), error) {
		var places []Place
		err := w.app.DB().Select("room", "thread").Distinct(true).From(heldTable).
			Where(dbx.HashExp{"bot": w.bot.Id}).All(&places)
		jobs := map[Place]func(){}
		for _, place := range places {
			jobs[place] = func() {
				if err := w.takeOldest(ctx, place); err != nil && ctx.Err() == nil {
					w.warn("A bot cannot take a message", err)
					wait.Sleep(ctx, time.Second)
				}
			}
		}
		return jobs, err
	})
}

func (w *worker) takeOldest(ctx context.Context, place Place) error {
	held, err := w.awaitWhole(ctx, place)
	if err != nil || len(held.pieces) == 0 {
		return err
	}
	m := join(held.pieces)
	if m.Aside {
		return held.release(w.app)
	}
	prompt, discard, err := w.fetch(ctx, &m)
	defer discard()
	if err != nil {
		return err
	}

	defer w.queued.notify()
	err = explainRefusal(func(u *updateTx) error {
		person, err := u.findOrAddSender()
		if err != nil || !person.isAdmitted() {
			return err
		}
		return u.answer(person, m, prompt)
	}, func(handle func(*updateTx) error) error {
		return w.transact(m.Update, func(u *updateTx) error {
			if err := held.release(u.tx); err != nil {
				return err
			}
			return handle(u)
		})
	})
	if errors.Is(err, errWithdrawn) {
		return nil
	}
	return err
}

// awaitWhole returns the oldest held prompt once no more of it is expected. Only time in which
// the bot is connected counts, since after a crash the other pieces wait at the messenger.
func (w *worker) awaitWhole(ctx context.Context, place Place) (heldPrompt, error) {
	for ctx.Err() == nil {
		held, err := w.oldestHeld(place)
		quiet := min(time.Since(held.lastHeard), w.connectedFor())
		if err != nil || !held.open || quiet >= pieceWait {
			return held, err
		}
		wait.Sleep(ctx, piecePoll)
	}
	return heldPrompt{}, ctx.Err()
}

func (w *worker) oldestHeld(place Place) (held heldPrompt, err error) {
	var rows []struct {
		Position, Received int64
		Message            string
	}
	err = w.app.DB().Select("position", "received", "message").From(heldTable).
		Where(heldIn(w.bot.Id, place)).OrderBy("position").All(&rows)
	if err != nil {
		return held, fmt.Errorf("read the held messages: %w", err)
	}
	for _, row := range rows {
		var m Message
		if err := json.Unmarshal([]byte(row.Message), &m); err != nil {
			return held, fmt.Errorf("decode a held message: %w", err)
		}
		if len(held.pieces) > 0 {
			last := held.pieces[len(held.pieces)-1]
			if m.Sender != last.Sender {
				continue
			}
			if !last.goesOnIn(m) {
				held.open = false
				break
			}
		}
		held.pieces, held.positions = append(held.pieces, m), append(held.positions, row.Position)
		held.open, held.lastHeard = m.mayGoOn(), time.UnixMilli(row.Received)
	}
	return held, nil
}

// release deletes the prompt's rows.
func (h heldPrompt) release(tx core.App) error {
	deleted, err := execute(tx, `DELETE FROM bot_held WHERE position IN (SELECT value FROM json_each({:positions}))`,
		dbx.Params{"positions": h.positions})
	if err == nil && deleted == 0 {
		return errWithdrawn
	}
	return problem.Wrap(err, "release the held messages")
}
