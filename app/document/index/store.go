package index

import (
	"database/sql"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/document/terms"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Transact runs a function in a write transaction.
type Transact func(func(tx dbx.Builder) error) error

// stored is a row of document_segments.
type stored struct {
	ID                    int64
	Library               string
	Size, Length, Buckets int
	Languages             terms.Languages
	Model                 Model
	Embedded              int
	Passages              []byte
	Common                string
}

func (s stored) entries() []entry { return appendEntries(make([]entry, 0, s.Size), s.Passages) }

func (s stored) bucketID(bucket int) int64 { return s.ID<<bucketBits + int64(bucket) }

func loadSegments(db dbx.Builder, condition string, params dbx.Params) (segments []stored, err error) {
	err = db.NewQuery(`SELECT * FROM document_segments WHERE ` + condition).Bind(params).All(&segments)
	return segments, problem.Wrap(err, "read the index's segments")
}

func segmentsOf(db dbx.Builder, libraries ...string) ([]stored, error) {
	params := dbx.Params{"libraries": types.JSONArray[string](libraries)}
	return loadSegments(db, `library IN (SELECT value FROM json_each({:libraries}))`, params)
}

// Encoded is a segment in the form in which it is saved, which takes time to make.
type Encoded struct {
	row     stored
	buckets [][]byte
	sketch  sketch
}

// Encode returns the segment for a library.
func (s *Segment) Encode(library string) Encoded {
	buckets := s.buckets()
	row := stored{
		Library:   library,
		Size:      len(s.passages),
		Buckets:   len(buckets),
		Languages: s.languages,
		Passages:  encodeEntries(s.passages),
		Common:    s.commonTerms(),
	}
	for _, passage := range s.passages {
		row.Length += passage.length
	}
	return Encoded{row: row, buckets: buckets}
}

// Save adds the segment to the index, unless it is empty.
func (e Encoded) Save(tx dbx.Builder) error {
	row := e.row
	if row.Size == 0 {
		return nil
	}
	result, err := tx.Insert("document_segments", dbx.Params{
		"library": row.Library, "size": row.Size, "length": row.Length,
		"languages": row.Languages, "buckets": row.Buckets, "passages": row.Passages, "common": row.Common,
	}).Execute()
	if err != nil {
		return fmt.Errorf("save a segment: %w", err)
	}
	row.ID, _ = result.LastInsertId() // SQLite always has it

	insert := tx.NewQuery(`INSERT INTO document_postings VALUES ({:id}, {:bucket})`)
	for i, bucket := range e.buckets {
		if len(bucket) == 0 {
			continue
		}
		if _, err := insert.Bind(dbx.Params{"id": row.bucketID(i), "bucket": bucket}).Execute(); err != nil {
			return fmt.Errorf("save a segment's terms: %w", err)
		}
	}
	return e.sketch.save(tx, row.ID)
}

// delete returns errReplaced if someone else was first.
func (s stored) delete(tx dbx.Builder) error {
	result, err := tx.Delete("document_segments", dbx.HashExp{"id": s.ID}).Execute()
	if err != nil {
		return fmt.Errorf("delete a segment: %w", err)
	}
	if deleted, _ := result.RowsAffected(); deleted == 0 {
		return errReplaced
	}
	_, err = tx.Delete("document_postings", dbx.Between("id", s.bucketID(0), s.bucketID(s.Buckets-1))).Execute()
	if err != nil {
		return fmt.Errorf("delete a segment's terms: %w", err)
	}
	_, err = tx.Delete("document_sketches", dbx.HashExp{"segment": s.ID}).Execute()
	return problem.Wrap(err, "delete a segment's sketch")
}

// eachBlob runs a query for an id and a blob, in which {:ids} is a JSON list. visit must not keep the blob.
func eachBlob(db dbx.Builder, query string, ids []int64, visit func(id int64, blob []byte)) error {
	rows, err := db.NewQuery(query).Bind(dbx.Params{"ids": types.JSONArray[int64](ids)}).Rows()
	if err != nil {
		return fmt.Errorf("read the index: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var blob sql.RawBytes
		if err := rows.Scan(&id, &blob); err != nil {
			return fmt.Errorf("read a row of the index: %w", err)
		}
		visit(id, blob)
	}
	return rows.Err()
}

func eachBucket(db dbx.Builder, ids []int64, visit func(id int64, bucket []byte)) error {
	const query = `SELECT p.id, bucket FROM json_each({:ids}) CROSS JOIN document_postings p ON p.id = value`
	return eachBlob(db, query, ids, visit)
}
