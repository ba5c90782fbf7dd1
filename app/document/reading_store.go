package document

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/document/terms"
	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// batchPassages bounds how long storing text holds the database's only writer.
	batchPassages = 256
	// titleBytes is the longest first line that is taken for a title.
	titleBytes = 300
)

// store writes a file's passages in short transactions. The last makes them searchable, in place of
// those of the file that this one replaces. A small file takes only that one.
func (r *reading) store(ctx context.Context, file extract.Document) error {
	w := &passageWriter{reading: r}
	for p := range passagesOf(file) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.add(p); err != nil {
			return err
		}
	}

	ready := r.text
	ready.State, ready.Pages, ready.Scanned, ready.Bytes = Ready, len(file.Pages), len(file.Scanned), w.bytes
	ready.passages, ready.assumedEncoding = w.count, file.AssumedEncoding
	segment := w.segment.Encode(r.text.Library)
	return r.transact(func(tx core.App) error {
		if err := w.saveBatch(tx); err != nil {
			return err
		}
		if err := segment.Save(tx.DB()); err != nil {
			return err
		}
		return ready.publish(tx)
	})
}

func (t Text) publish(tx core.App) error {
	if t.Document != "" {
		const dropReplaced = `UPDATE document_texts SET state = 'dropped' WHERE document = {:document} AND id < {:id}`
		if err := records.Execute(tx.DB(), dbx.Params{"document": t.Document, "id": t.ID}, dropReplaced); err != nil {
			return fmt.Errorf("drop the replaced text: %w", err)
		}
	}
	if err := t.save(tx.DB()); err != nil {
		return err
	}
	return t.show(tx)
}

// passageWriter collects a text's passages, and saves them whenever it has many.
type passageWriter struct {
	*reading
	analyzer terms.Analyzer
	segment  index.Segment
	batch    []passage // the last of count, which are not yet saved

	count, bytes int
}

func (w *passageWriter) add(p passage) error {
	found, language := w.analyzer.Passage(w.keywords(p) + "\n" + p.Text)
	w.segment.Add(w.text.passageID(w.count), found, language)
	w.batch = append(w.batch, p)
	w.count++
	w.bytes += len(p.Text) - p.Overlap

	if len(w.batch) < batchPassages {
		return nil
	}
	if err := w.transact(w.saveBatch); err != nil {
		return err
	}
	w.batch = nil
	if w.segment.Size()+batchPassages <= index.SegmentSize {
		return nil
	}
	segment := w.segment.Encode(w.text.Library)
	w.segment = index.Segment{}
	return w.transact(func(tx core.App) error { return segment.Save(tx.DB()) })
}

// keywords are what a passage is found by besides its text: its file's name and,
// for the first, the title once more, since that tells most about a file.
func (w *passageWriter) keywords(p passage) string {
	name := strings.TrimSuffix(w.text.Name, path.Ext(w.text.Name))
	title, _, hasMore := strings.Cut(strings.TrimSpace(p.Text), "\n")
	if w.count > 0 || !hasMore || len(title) > titleBytes {
		return name
	}
	return name + "\n" + title
}

func (w *passageWriter) saveBatch(tx core.App) error {
	insert := tx.DB().NewQuery(`INSERT INTO document_passages VALUES ({:id}, {:page}, {:overlap}, {:text})`)
	first := w.text.passageID(w.count - len(w.batch))
	for i, p := range w.batch {
		row := dbx.Params{"id": first + int64(i), "page": p.Page, "overlap": p.Overlap, "text": p.Text}
		if _, err := insert.Bind(row).Execute(); err != nil {
			return fmt.Errorf("save a passage: %w", err)
		}
	}
	return nil
}
