package bots

import (
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// A delivery whose request for approval is shown is parked: it is a row and nothing else, for as
// long as the person takes. Its column parked lists the statuses of the task's calls as they are
// shown, and it is due again as soon as they differ.

const parkedNote = "I will answer this once the request above is allowed or denied. /stop drops both."

// errParked ends the work on a delivery, and keeps its row.
var errParked = errors.New("the reply waits for approval")

// storedStatuses is shownStatuses in SQL, for a row of bot_deliveries.
const storedStatuses = `(SELECT coalesce(group_concat(status, ' ' ORDER BY id), '')
	FROM tool_calls WHERE task = bot_deliveries.task)`

func shownStatuses(calls []*chat.ToolCall) string {
	byID := func(a, b *chat.ToolCall) int { return strings.Compare(a.Id, b.Id) }
	var statuses []string
	for _, call := range slices.SortedFunc(slices.Values(calls), byID) {
		statuses = append(statuses, call.Status())
	}
	return strings.Join(statuses, " ")
}

// park returns errParked, or nil if a call has changed since it was shown.
func (d *deliverer) park(shown []*chat.ToolCall) error {
	parked, err := execute(d.app,
		`UPDATE bot_deliveries SET parked = {:shown} WHERE id = {:id} AND {:shown} = `+storedStatuses,
		dbx.Params{"id": d.ID, "shown": shownStatuses(shown)})
	if parked > 0 {
		return errParked
	}
	return problem.Wrap(err, "park the delivery")
}

// unparkChanged makes the deliveries due whose calls changed while the bot was not running.
func (w *worker) unparkChanged() {
	const statement = `UPDATE bot_deliveries SET parked = '' WHERE parked != '' AND parked != ` + storedStatuses
	if _, err := execute(w.app, statement, nil); err != nil {
		w.warn("A bot cannot read its requests for approval", err)
	}
}

// TaskChanged tells the hub that a task, or one of its calls, has changed or gone.
func (h *Hub) TaskChanged(task string) {
	// Most tasks are no bot's, and those need not wait for the writer.
	found, err := records.Exists(h.app, `SELECT 1 FROM bot_deliveries WHERE task = ? AND parked != ''`, task)
	if found {
		const statement = `UPDATE bot_deliveries SET parked = '' WHERE task = {:task} AND parked != ''`
		_, err = execute(h.app, statement, dbx.Params{"task": task})
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, w := range h.workers {
			w.queued.notify()
		}
	}
	if err != nil {
		h.app.Logger().Error("A bot's reply cannot go on until the next start", "task", task, "error", err)
	}
}

// noteIfParked tells the sender of a prompt why its reply will not come yet.
func (u *updateTx) noteIfParked(session string) error {
	parked, err := records.Exists(u.tx, `SELECT 1 FROM bot_deliveries WHERE session = ? AND parked != ''`, session)
	if !parked {
		return err
	}
	return u.sendNote(parkedNote)
}
