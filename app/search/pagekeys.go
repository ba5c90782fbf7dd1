package search

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

// FTS5 finds a page by a key in search_idx: as much of the page's first term as
// tells it from the term before. secure-delete takes the term away and leaves the
// key, which can be a whole word. Any key up to the page's new first term will do.
// See https://sqlite.org/fts5.html#fts5_data_structures.

// leftoverKeys selects the keys that are not the start of a term on their page.
// The first byte of a key names the index, and that of a segment's first key is absent.
const leftoverKeys = `
	FROM search_idx LEFT JOIN search_data ON id = (segid << 37) + (pgno >> 1)
	WHERE length(term) > 0 AND (block IS NULL OR NOT instr(block, term))`

const keyBatch = 200

type pageKey struct {
	Segid int64
	Term  []byte
}

// renewPageKeys reads the whole index, and so does that outside any transaction.
func renewPageKeys(db dbx.Builder, transact Transact) error {
	var keys []pageKey
	if err := db.NewQuery(`SELECT segid, term ` + leftoverKeys).All(&keys); err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, keyBatch) {
		err := transact(func(tx dbx.Builder) error {
			for _, key := range batch {
				if err := key.renew(tx); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (k pageKey) renew(tx dbx.Builder) error {
	const this = `segid = {:segid} AND term = {:term}`
	params := dbx.Params{"segid": k.Segid, "term": k.Term}
	var pages []struct{ Block []byte }
	err := tx.NewQuery(`SELECT block ` + leftoverKeys + ` AND ` + this).Bind(params).All(&pages)
	if err != nil || len(pages) == 0 { // its segment has been merged since
		return err
	}
	if pages[0].Block == nil { // a merge under way has taken the page
		return records.Execute(tx, params, `DELETE FROM search_idx WHERE `+this)
	}
	params["first"], err = firstTerm(pages[0].Block)
	if err != nil {
		return err
	}
	return records.Execute(tx, params, `UPDATE search_idx SET term = {:first} WHERE `+this)
}

var errNoTerm = errors.New("a page has a key but no term")

// firstTerm reads a page whose header gives the place of its footer, which in turn
// begins with the place of the first term. That is stored whole, after its length.
func firstTerm(page []byte) ([]byte, error) {
	const headerSize = 4
	if len(page) < headerSize {
		return nil, errNoTerm
	}
	place, _ := varint(page, int(binary.BigEndian.Uint16(page[2:])))
	length, start := varint(page, place)
	if place < headerSize || length == 0 || start+length > len(page) {
		return nil, errNoTerm
	}
	return page[start : start+length], nil
}

// varint reads one of SQLite's numbers, of up to three bytes. It gives zeros for anything else.
func varint(b []byte, start int) (value, end int) {
	for i := start; i < min(start+3, len(b)); i++ {
		value = value<<7 | int(b[i]&0x7f)
		if b[i] < 0x80 {
			return value, i + 1
		}
	}
	return 0, 0
}
