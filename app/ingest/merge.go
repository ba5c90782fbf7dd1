package ingest

import (
	"context"
	"errors"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
)

// merger lays a transcript over what its chat already holds, a batch at a time.
// It adds and completes; nothing goes because it is missing from the file.
type merger struct {
	name name
	thread

	// deleted is how many of the events yet to come are those of a deleted chat.
	deleted int
	// firstKnown is the first message that an earlier version of the file had too.
	firstKnown string

	// previous is the message of the latest event so far.
	previous string
}

func (r *run) merge(ctx context.Context, n name, t *transcript) (err error) {
	m := &merger{name: n}
	m.thread, err = findThread(r.db, n)
	if err != nil {
		return err
	}
	if n.archived() && m.own == "" && m.live != "" {
		if err := m.followMove(r.db, t); err != nil {
			return err
		}
	}
	if err := m.scanAhead(r.db, t); err != nil {
		return err
	}

	for batch, err := range t.batches() {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		existed, added := m.own != "", 0
		err = r.db.transact(syncWriter, func(tx database) (err error) {
			added, err = m.take(tx, batch)
			return err
		})
		if errors.Is(err, problem.ErrNotFound) { // the chat was deleted just now, and with it the rest of the file
			return addFileTombstone(r.db, n, t)
		}
		if err != nil {
			return err
		}
		r.Messages += added
		if !existed && m.own != "" {
			r.Chats++
		}
		r.showProgress(r.Result)
	}
	return m.finish(r.db)
}

// scanAhead looks ahead for what decides the fate of the file's first events.
func (m *merger) scanAhead(db database, t *transcript) error {
	if m.own == "" { // most files of a first sync have no past, and are spared this lastRead
		if deleted, err := hasDeletedChat(db, m.name); err != nil || !deleted {
			return err
		}
	}
	count := 0
	for batch, err := range t.batches() {
		if err != nil {
			return err
		}
		tombstones, err := findTombstones(db, m.name, batch)
		if err != nil {
			return err
		}
		found, err := findStored(db, batch, m.own)
		if err != nil {
			return err
		}
		for _, e := range batch {
			// What precedes a deleted chat's event was part of that chat, or sums it up.
			count++
			if tombstones[e.id].WholeChat {
				m.deleted, m.firstKnown = count, ""
			}
			if message, ok := found[e.id]; ok && !message.Provisional && !e.noise && m.firstKnown == "" {
				m.firstKnown = message.ID
			}
		}
	}
	return nil
}

// take stores a batch, and returns how many messages it added or confirmed.
func (m *merger) take(tx database, batch []event) (added int, err error) {
	// An archive is a copy, and for a moment the live file is still there beside it.
	candidates := []string{m.own}
	if !m.name.archived() && len(m.archives) > 0 {
		candidates = append(candidates, m.archives[len(m.archives)-1])
	}
	found, err := findStored(tx, batch, candidates...)
	if err != nil {
		return 0, err
	}
	batch, err = m.dropHidden(tx, batch, found)
	if err != nil || len(batch) == 0 {
		return 0, err
	}
	if m.own == "" {
		m.own, err = startChat(tx, m.name)
		if err != nil {
			return 0, err
		}
	}

	err = tx.chats.Edit(m.own, func(edit *chat.Edit) (err error) {
		added, err = m.place(edit, batch, found)
		return err
	})
	return added, err
}

// place puts each event after the one before it, and returns how many it added or confirmed.
func (m *merger) place(edit *chat.Edit, batch []event, found map[string]stored) (added int, err error) {
	if m.previous == "" {
		m.previous, err = m.start(edit, batch[0])
		if err != nil {
			return 0, err
		}
	}
	for _, e := range batch {
		message, known := found[e.id]
		switch {
		case !known:
			message.ID, err = insert(edit, e, m.previous, false)
			added++
		case message.Provisional:
			err = confirm(edit, e, message.ID, m.previous)
			added++
		}
		if err != nil {
			return 0, err
		}
		m.previous = message.ID
	}
	return added, nil
}

// dropHidden returns the events that belong in the chat. Noise and deleted events get
// tombstones, and lose the messages that they had become before that was known.
func (m *merger) dropHidden(tx database, batch []event, found map[string]stored) (kept []event, err error) {
	tombstones, err := findTombstones(tx, m.name, batch)
	if err != nil {
		return nil, err
	}
	var hidden []string
	for _, e := range batch {
		m.deleted--
		message, known := found[e.id]
		_, hasTombstone := tombstones[e.id]
		switch {
		case hasTombstone || (known && message.Session != m.own):
		case e.noise || m.deleted >= 0:
			hidden = append(hidden, e.id)
			if known {
				err = errors.Join(err, removeMessage(tx, message.ID))
			}
		default:
			kept = append(kept, e)
		}
	}
	return kept, errors.Join(err, addTombstones(tx, m.name, hidden, false))
}

// start returns the message that the file's first event follows.
func (m *merger) start(edit *chat.Edit, first event) (string, error) {
	switch {
	case m.firstKnown != "": // so a compaction's summary stands before what it kept
		known, err := edit.Message(access.Server, m.firstKnown)
		if err != nil {
			return "", err
		}
		return known.Parent(), nil
	case m.name.archived(): // the chat may have gone on into the next conversation
		return placeByTime(edit, first)
	default:
		return edit.Session.Head(), nil
	}
}

// confirm gives a preview its whole text and its true place.
func confirm(edit *chat.Edit, e event, id, after string) error {
	message, err := edit.Message(access.Server, id)
	if err != nil {
		return err
	}
	e.fill(message, edit.Session.Agent(), false)
	if err := edit.Amend(message); err != nil || id == after {
		return err
	}
	return edit.Move(id, after)
}

// finish sees to the messages that the file does not hold.
func (m *merger) finish(db database) error {
	if m.own == "" {
		return nil
	}
	if err := placePreviews(db, m.own); err != nil {
		return err
	}
	if m.previous == "" {
		return removeIfEmpty(db, m.own)
	}
	if m.name.archived() {
		return m.splitOffNext(db)
	}
	return nil
}

func removeIfEmpty(db database, id string) error {
	session, err := db.chats.Session(access.Server, id)
	if err != nil || session.Head() != "" {
		return err
	}
	return db.chats.DeleteSession(session)
}

func removeMessage(tx database, id string) error {
	message, err := tx.chats.Message(access.Server, id)
	if err != nil {
		return err
	}
	return tx.chats.DeleteMessage(message)
}
