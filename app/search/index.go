// Package search is the full-text index: it turns text into terms, keeps them in
// SQLite's FTS5, and finds them again. Who may see what is for its caller to say.
//
// A row of search_entries names a message, or a chat itself, and the row of
// search that has the same number holds its terms.
package search

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

// An entry's number is its time in seconds, then a serial number of this many
// bits. So the newest matches come first with no sorting, imported history included.
const serialBits = 20

// SQLite's memory is bounded, and so are the terms of one statement.
const batchBytes = 1 << 20

// Entry is a text to be found.
type Entry struct {
	Session string
	// Message is empty for the chat's own entry.
	Message string
	// Owner says whose searches of their own chats find it, if anyone's.
	Owner string
	At    time.Time
	Text  string
}

// Add indexes entries. FTS5 writes a segment for each statement, so many at once cost least.
func Add(db dbx.Builder, entries []Entry) error {
	if len(entries) == 1 {
		return addOne(db, entries[0])
	}
	var places types.JSONArray[[]any]
	texts, size := map[Match]string{}, 0
	for i, e := range entries {
		if terms := termsOf(e.Text); terms != "" {
			places = append(places, []any{e.Session, e.Message, e.At.Unix() << serialBits})
			texts[Match{e.Session, e.Message}] = ownerTerm(e.Owner) + terms
			size += len(terms)
		}
		isLast := i == len(entries)-1
		if size > batchBytes || (isLast && size > 0) {
			if err := insert(db, places, texts); err != nil {
				return fmt.Errorf("index text for search: %w", err)
			}
			places, texts, size = nil, map[Match]string{}, 0
		}
	}
	return nil
}

// addOne spares a turn's message the JSON and the temporary tables of a batch.
func addOne(db dbx.Builder, e Entry) error {
	terms := termsOf(e.Text)
	if terms == "" {
		return nil
	}
	first := e.At.Unix() << serialBits
	result, err := db.NewQuery(`INSERT INTO search_entries (session, message, entry) VALUES ({:s}, {:m},
		coalesce((SELECT max(entry) + 1 FROM search_entries WHERE entry >= {:first} AND entry < {:end}), {:first}))`).
		Bind(dbx.Params{"s": e.Session, "m": e.Message, "first": first, "end": first + 1<<serialBits}).Execute()
	if err == nil {
		entry, _ := result.LastInsertId() // SQLite always has it
		err = records.Execute(db, dbx.Params{"entry": entry, "terms": ownerTerm(e.Owner) + terms},
			`INSERT INTO search (rowid, terms) VALUES ({:entry}, {:terms})`)
	}
	if err != nil {
		return fmt.Errorf("index text for search: %w", err)
	}
	return nil
}

func insert(db dbx.Builder, places types.JSONArray[[]any], texts map[Match]string) error {
	type numbered struct {
		Match
		Entry int64
	}
	var entries []numbered
	err := db.NewQuery(`
		INSERT INTO search_entries (session, message, entry)
		SELECT value ->> 0, value ->> 1, key + coalesce(
			(SELECT max(entry) + 1 FROM search_entries
				WHERE entry >= value ->> 2 AND entry < (value ->> 2) + {:serials}),
			value ->> 2)
		FROM json_each({:places})
		RETURNING session, message, entry`).Bind(dbx.Params{"places": places, "serials": 1 << serialBits}).All(&entries)
	if err != nil {
		return err
	}
	// FTS5 also begins a segment whenever the numbers go down.
	slices.SortFunc(entries, func(a, b numbered) int { return cmp.Compare(a.Entry, b.Entry) })
	object := []byte{'{'}
	for _, e := range entries {
		object = fmt.Appendf(object, `"%d":`, e.Entry)
		object, _ = jsontext.AppendQuote(object, texts[e.Match]) // terms are valid UTF-8
		object = append(object, ',')
	}
	object[len(object)-1] = '}'
	return records.Execute(db, dbx.Params{"texts": string(object)},
		`INSERT INTO search (rowid, terms) SELECT key, value FROM json_each({:texts})`)
}

// Remove takes out the entries of these messages of a chat.
func Remove(db dbx.Builder, session string, messages ...string) error {
	const chosen = `FROM search_entries
		WHERE session = {:session} AND message IN (SELECT value FROM json_each({:messages}))`
	return remove(db, dbx.Params{"session": session, "messages": types.JSONArray[string](messages)}, chosen)
}

// RemoveChat takes out all of a chat's entries.
func RemoveChat(db dbx.Builder, session string) error {
	return remove(db, dbx.Params{"session": session}, `FROM search_entries WHERE session = {:session}`)
}

// termsOf lists a text's terms, each after a space. Its punctuation comes last,
// where it breaks no phrase.
func termsOf(text string) string {
	var terms strings.Builder
	var marks []string
	for t := range tokens(text) {
		if t.kind != mark {
			terms.WriteString(" " + t.term)
		} else if !slices.Contains(marks, t.term) {
			marks = append(marks, t.term)
		}
	}
	for _, term := range marks {
		terms.WriteString(" " + term)
	}
	return terms.String()
}

// ownerTerm lets a search of one's own chats skip everyone else's. No text can
// give this term, because there a symbol always stands alone.
func ownerTerm(owner string) string {
	if owner == "" {
		return ""
	}
	return "＠" + owner
}
