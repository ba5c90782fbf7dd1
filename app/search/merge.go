package search

import (
	"fmt"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

const (
	mergePages = 32
	// mergeTime bounds how long a merge holds the database's only writer.
	mergeTime = 30 * time.Millisecond
	// A table of up to tinyPages is built again rather than merged.
	tinyPages = 16
)

// ftsTable is the name of one of the index's FTS5 tables.
type ftsTable string

const (
	mainTable ftsTable = "search"
	longTable ftsTable = "search_long"
)

// dropMarked merges the whole table if any entry in it is only marked as deleted.
// It is FTS5's optimize, in steps.
func (t ftsTable) dropMarked(transact Transact) error {
	var marked int
	err := transact(func(tx dbx.Builder) error {
		return tx.NewQuery(`UPDATE search_erasure SET bulk = FALSE WHERE name = {:name} RETURNING marked`).
			Bind(dbx.Params{"name": string(t)}).Row(&marked)
	})
	if err != nil || marked == 0 {
		return err
	}
	err = t.finishMerges(transact, func(tx dbx.Builder) error { return t.beginFullMerge(tx, mergePages) })
	if err != nil {
		return err
	}
	return t.finishMerges(transact, func(tx dbx.Builder) error {
		return records.Execute(tx, dbx.Params{"name": string(t), "marked": marked},
			`UPDATE search_erasure SET marked = marked - {:marked} WHERE name = {:name}`)
	})
}

// beginFullMerge expects at most one segment on each level. FTS5 is sure to drop the marks
// of deleted entries only if it gathers segments from several levels, so an entry is
// added and deleted to put some on the lowest. A tiny table would sink to join them.
func (t ftsTable) beginFullMerge(tx dbx.Builder, pages int) error {
	var tiny bool
	query := fmt.Sprintf(`SELECT NOT EXISTS (SELECT 1 FROM %s_data LIMIT 1 OFFSET %d)`, t, tinyPages)
	if err := tx.NewQuery(query).Row(&tiny); err != nil {
		return err
	}
	if tiny {
		return records.Execute(tx, nil, fmt.Sprintf(`INSERT INTO %s (%[1]s) VALUES ('rebuild')`, t))
	}
	return records.Execute(tx, dbx.Params{"unused": int64(-1 << 62)},
		fmt.Sprintf(`INSERT INTO %s (rowid, terms) VALUES ({:unused}, '0')`, t),
		fmt.Sprintf(`DELETE FROM %s WHERE rowid = {:unused}`, t),
		t.command("merge", -pages))
}

// finishMerges merges until no level has two segments, and calls then in the
// transaction that finds it so.
func (t ftsTable) finishMerges(transact Transact, then func(dbx.Builder) error) error {
	for done := false; !done; {
		err := transact(func(tx dbx.Builder) (err error) {
			done, err = t.mergeBriefly(tx)
			if err != nil || !done {
				return err
			}
			return then(tx)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeBriefly merges for up to mergeTime, and reports whether nothing is left to merge.
func (t ftsTable) mergeBriefly(tx dbx.Builder) (done bool, err error) {
	start := time.Now()
	for time.Since(start) < mergeTime {
		done, err := t.mergeSome(tx)
		if err != nil || done {
			return done, err
		}
	}
	return false, nil
}

// mergeSome reports whether there was nothing to merge, which FTS5 shows by changing no row.
func (t ftsTable) mergeSome(tx dbx.Builder) (done bool, err error) {
	var before int64
	if err := tx.NewQuery(`SELECT total_changes()`).Row(&before); err != nil {
		return false, err
	}
	if err := records.Execute(tx, nil, t.command("merge", mergePages)); err != nil {
		return false, err
	}
	// The command itself counts as one change.
	err = tx.NewQuery(`SELECT total_changes() - {:before} < 2`).Bind(dbx.Params{"before": before}).Row(&done)
	return done, err
}

func (t ftsTable) command(name string, value int) string {
	return fmt.Sprintf(`INSERT INTO %s (%[1]s, rank) VALUES ('%s', %d)`, t, name, value)
}
