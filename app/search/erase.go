package search

import (
	"fmt"
	"math"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

// FTS5 has two ways to delete. The usual one only marks an entry as deleted, and its
// words stay until the whole index is merged. With secure-delete they go at once, but
// each costs a lookup, and the table then needs SQLite 3.42 to be read. So that is
// kept for small removals from a database too large to merge after every delete.
const (
	// MaxInstantBytes is how much text to remove at a time, for its words to be taken out at once.
	MaxInstantBytes = 16 << 10
	// maxInstantTerms allows for the owner's term, and for terms that are longer than their text.
	maxInstantTerms = 2 * MaxInstantBytes
)

// largeDatabase is a variable for the tests' sake.
var largeDatabase = 128 << 20

// Transact runs a function in a write transaction.
type Transact func(func(dbx.Builder) error) error

// remove takes out the entries that chosen, the end of a query, selects.
func remove(db dbx.Builder, params dbx.Params, chosen string) error {
	entries := `(SELECT entry ` + chosen + `)`
	var textSize, databaseSize int
	var bulk bool
	err := db.NewQuery(`
		SELECT (SELECT coalesce(sum(octet_length(c0)), 0) FROM search_content WHERE id IN `+entries+`),
			page_count * page_size, bulk
		FROM pragma_page_count, pragma_page_size, search_erasure WHERE name = 'search'`).
		Bind(params).Row(&textSize, &databaseSize, &bulk)
	if err != nil {
		return fmt.Errorf("measure what leaves the search index: %w", err)
	}
	deleteTerms := `DELETE FROM search WHERE rowid IN ` + entries
	deleteEntries := `DELETE ` + chosen
	switch {
	case textSize == 0: // there is none, or only long texts, whose parts are removed later
		return records.Execute(db, params, deleteEntries)
	case bulk || databaseSize < largeDatabase || textSize > maxInstantTerms:
		const mark = `UPDATE search_erasure SET marked = marked + 1 WHERE name = 'search'`
		return records.Execute(db, params, deleteTerms, deleteEntries, mark)
	default:
		on, off := mainTable.command("secure-delete", 1), mainTable.command("secure-delete", 0)
		return records.Execute(db, params, on, deleteTerms, off, deleteEntries)
	}
}

// BeginBulk says that so much is about to be removed that one merge will be the
// cheaper way to erase it. That holds until the next Erase.
func BeginBulk(db dbx.Builder) error {
	return records.Execute(db, nil, `UPDATE search_erasure SET bulk = TRUE`)
}

// Erase rids the index of every trace of the entries removed so far. It works in
// short transactions, and reads from db between them.
func Erase(db dbx.Builder, transact Transact) error {
	for _, table := range []ftsTable{mainTable, longTable} {
		if err := table.dropMarked(transact); err != nil {
			return fmt.Errorf("merge %s: %w", table, err)
		}
	}
	if err := renewPageKeys(db, transact); err != nil {
		return fmt.Errorf("renew the keys of the search index: %w", err)
	}
	return nil
}

// Compact merges the index into one piece, which drops the words of removed entries.
// Unlike Erase, it keeps other writers waiting.
func Compact(db dbx.Builder) error {
	for {
		found, err := RemoveUnusedParts(db)
		if err != nil {
			return err
		}
		if !found {
			break
		}
	}
	for _, table := range []ftsTable{mainTable, longTable} {
		if err := records.Execute(db, nil, table.command("merge", math.MaxInt32)); err != nil {
			return err
		}
		if err := table.beginFullMerge(db, math.MaxInt32); err != nil {
			return err
		}
	}
	return nil
}
