package movein

import (
	"crypto/sha256"
	"database/sql"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// The table moved_in has a row for each thing that a move has brought, written in that thing's own
// transaction. A row whose record is gone stands for something that was deleted here, and stays away.

// keyOf names a thing by its kind and its ids in Open WebUI.
func keyOf(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:15]))
}

// findMoved returns the id of the record that an earlier move made for a key.
func findMoved(app core.App, key string) (id string, known bool, err error) {
	err = app.DB().Select("record").From("moved_in").Where(dbx.HashExp{"key": key}).Row(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return id, err == nil, problem.Wrap(err, "read what was moved in before")
}

func noteMoved(tx core.App, key, id string) error {
	_, err := tx.DB().NewQuery(`INSERT OR IGNORE INTO moved_in VALUES ({:key}, {:id})`).
		Bind(dbx.Params{"key": key, "id": id}).Execute()
	return problem.Wrap(err, "note what was moved in")
}

// earlier is findMoved for a record of a collection. The id is empty if that has been deleted.
func (m *move) earlier(collection, key string) (id string, known bool, err error) {
	if m.planned[key] {
		return key, true, nil
	}
	id, known, err = findMoved(m.app, key)
	if !known {
		return "", false, err
	}
	exists, err := m.exists(collection, id)
	if !exists {
		id = ""
	}
	return id, true, err
}

func (m *move) exists(collection, id string) (bool, error) {
	exists, err := records.Exists(m.app, `SELECT 1 FROM "`+collection+`" WHERE id = ?`, id)
	return exists, problem.Wrap(err, "look in %s", collection)
}

// add runs create and remembers the id that it returns, both or neither. In a dry run the key stands for that id.
func (m *move) add(key string, create func(tx core.App) (string, error)) (id string, err error) {
	if m.DryRun {
		m.planned[key] = true
		return key, nil
	}
	err = m.transact(func(tx core.App) (err error) {
		// Another process may be moving the same data in.
		var known bool
		if id, known, err = findMoved(tx, key); known || err != nil {
			return err
		}
		if id, err = create(tx); err != nil {
			return err
		}
		return noteMoved(tx, key, id)
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// link remembers a record that is here already.
func (m *move) link(key, id string) error {
	if m.DryRun {
		return nil
	}
	return m.transact(func(tx core.App) error { return noteMoved(tx, key, id) })
}

func (m *move) transact(fn func(tx core.App) error) error {
	defer time.Sleep(m.Pause)
	return m.writes.Transact(m.app, writer, fn)
}

// save is the end of most functions that add takes.
func save(tx core.App, record core.RecordProxy) (id string, err error) {
	err = tx.Save(record.ProxyRecord())
	return record.ProxyRecord().Id, err
}

// freeName returns the first of name(1), name(2) and so on that is not taken, in any case. scope
// says among what the name must be unique.
func (m *move) freeName(scope string, name func(n int) string, taken func(string) (bool, error)) (string, error) {
	for n := 1; ; n++ {
		key := keyOf("name", scope, strings.ToLower(name(n)))
		if isTaken, err := taken(name(n)); err != nil || !isTaken && !m.planned[key] {
			m.planned[key] = true
			return name(n), err
		}
	}
}

// clip trims a name, and cuts it to at most so many characters.
func clip(name string, length int) string {
	return records.Trim(fmt.Sprintf("%.*s", length, records.Trim(name)))
}
