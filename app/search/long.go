package search

import (
	"context"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

// FTS5 takes up to a second for 2 MB of text, during which nobody else could write.
// So a long text gets only its entry in the transaction that stores it, and a place in
// search_queue. Its terms follow in parts, a transaction each, in the table search_long.

const (
	// partBytes is the size of a part, and of the longest text that needs none.
	partBytes = 64 << 10
	// partOverlap is longer than the terms of any query, so every phrase lies whole in some part.
	partOverlap = 2 << 10
)

// LongText is a message whose parts are not all in the index yet.
type LongText struct {
	ID      int64  `db:"id"`
	Message string `db:"message"`
	Owner   string `db:"owner"`
	// Done is how many of its parts are.
	Done int `db:"done"`
}

// IsLong reports whether the entry is for Enqueue rather than Add.
func (e Entry) IsLong() bool { return e.Message != "" && len(e.Text) > partBytes }

// Enqueue gives a long text its entry, and leaves its terms to AddPart.
func Enqueue(db dbx.Builder, e Entry) error {
	params := dbx.Params{
		"session": e.Session,
		"message": e.Message,
		"owner":   e.Owner,
		"first":   e.At.Unix() << serialBits,
		"serials": 1 << serialBits,
	}
	return records.Execute(db, params, `
		INSERT INTO search_entries (session, message, entry) VALUES ({:session}, {:message}, coalesce(
			(SELECT max(entry) + 1 FROM search_entries WHERE entry >= {:first} AND entry < {:first} + {:serials}),
			{:first}))`,
		`INSERT INTO search_queue (entry, owner)
		SELECT entry, {:owner} FROM search_entries WHERE session = {:session} AND message = {:message}`)
}

// Queued lists a chat's long texts that wait, or with "" those of all chats.
func Queued(db dbx.Builder, session string) (texts []LongText, err error) {
	err = db.NewQuery(`
		SELECT id, message, owner, done FROM search_queue CROSS JOIN search_entries USING (entry)
		WHERE {:session} IN (session, '') ORDER BY id`).Bind(dbx.Params{"session": session}).All(&texts)
	return texts, err
}

// Parts cuts a long text's terms into parts. There is always at least one.
func Parts(text string) (parts []string) {
	terms := termsOf(text)
	for len(terms) > partBytes+partOverlap {
		end := strings.LastIndexByte(terms[:partBytes+partOverlap], ' ')
		parts = append(parts, terms[:end])
		terms = terms[strings.LastIndexByte(terms[:partBytes], ' '):]
	}
	return append(parts, terms)
}

// AddPart indexes the next of the text's parts, and reports whether to go on. It does
// nothing if the text was deleted or changed meanwhile, or someone else was first.
func (t *LongText) AddPart(tx dbx.Builder, parts []string) (more bool, err error) {
	params := dbx.Params{"id": t.ID, "done": t.Done}
	var current bool
	err = tx.NewQuery(`SELECT EXISTS (SELECT 1 FROM search_queue WHERE id = {:id} AND done = {:done})`).
		Bind(params).Row(&current)
	if err != nil || !current {
		return false, err
	}
	var statements []string
	if t.Done < len(parts) {
		params["terms"] = ownerTerm(t.Owner) + parts[t.Done]
		statements = []string{
			`INSERT INTO search_parts (entry) SELECT entry FROM search_queue WHERE id = {:id}`,
			`INSERT INTO search_long (rowid, terms) VALUES ((SELECT max(part) FROM search_parts), {:terms})`,
			`UPDATE search_queue SET done = done + 1 WHERE id = {:id}`,
		}
	}
	t.Done++
	more = t.Done < len(parts)
	if !more {
		statements = append(statements, `DELETE FROM search_queue WHERE id = {:id}`)
	}
	return more, records.Execute(tx, params, statements...)
}

// RemoveUnusedParts deletes a few parts of texts that were removed, and reports whether there were any.
func RemoveUnusedParts(tx dbx.Builder) (found bool, err error) {
	var parts []int64
	err = tx.NewQuery(`
		DELETE FROM search_parts WHERE part IN (SELECT part FROM search_parts WHERE entry IS NULL LIMIT 4)
		RETURNING part`).Column(&parts)
	if err != nil {
		return false, err
	}
	for _, part := range parts {
		if err := records.Execute(tx, dbx.Params{"part": part}, `DELETE FROM search_long WHERE rowid = {:part}`); err != nil {
			return false, err
		}
	}
	return len(parts) > 0, nil
}

// numberedMatch is a match with its place in the order of all entries.
type numberedMatch struct {
	Match
	Entry int64
}

// findLong lists the long texts that have each phrase in one part or another, newest first.
func (q Query) findLong(ctx context.Context, db dbx.Builder, scope Scope) (matches []numberedMatch, err error) {
	query := db.Select("entry", "session", "message").From("search_entries").
		Join("CROSS JOIN", "sessions", dbx.And(dbx.NewExp("sessions.id = session"), scope.Chats)).
		OrderBy("entry DESC")
	for i, p := range q.phrases {
		name := fmt.Sprint("phrase", i)
		hasPhrase := `entry IN (
			SELECT entry FROM search_long CROSS JOIN search_parts ON part = search_long.rowid
			WHERE search_long MATCH {:` + name + `})`
		query.AndWhere(dbx.NewExp(hasPhrase, dbx.Params{name: expression([]phrase{p}, scope.Owners)}))
	}
	err = query.WithContext(ctx).All(&matches)
	return matches, err
}
