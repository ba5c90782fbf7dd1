package document

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

const (
	// purgeTexts is how many texts leave the index together, which rewrites each of their segments once.
	purgeTexts = 5000
	// purgePassages bounds how long a purge holds the database's only writer.
	purgePassages = 256
	// abandonedAfter is longer than storing a file takes.
	abandonedAfter = 10 * time.Minute
)

// keepPurging removes the passages, terms, vectors and files of dropped texts. SQLite overwrites what
// is deleted, so only the write-ahead log is left to empty. A text's row goes last, so the work resumes after a crash.
func (l *Library) keepPurging(ctx context.Context) {
	for {
		err := purge(l.app.DB(), l.writer(ctx, "purge documents"), l.deleteFiles)
		l.logFailure(ctx, "Deleted documents are not yet purged", err)
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return
		}
	}
}

// PurgeCopy takes what has been deleted out of a copy of the database, such as a backup's.
func PurgeCopy(db *dbx.DB) error {
	transact := func(fn func(dbx.Builder) error) error {
		return db.Transactional(func(tx *dbx.Tx) error { return fn(tx) })
	}
	return purge(db, transact, func(Text) error { return nil })
}

func purge(db dbx.Builder, transact index.Transact, deleteFiles func(Text) error) error {
	params := dbx.Params{"abandoned": time.Now().Add(-abandonedAfter).Unix(), "limit": purgeTexts}
	for {
		texts, err := findTexts(db,
			`state = 'dropped' OR (state = 'uploading' AND created < {:abandoned}) LIMIT {:limit}`, params)
		if err != nil || len(texts) == 0 {
			return err
		}
		if err := unindex(db, transact, texts); err != nil {
			return err
		}
		// A file that cannot be deleted must not keep any text.
		var failures []error
		for _, text := range texts {
			if err := text.purgePassages(transact); err != nil {
				return err
			}
			err := deleteFiles(text)
			if err == nil {
				err = transact(text.delete)
			}
			failures = append(failures, err)
		}
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

func unindex(db dbx.Builder, transact index.Transact, texts []Text) error {
	removed, libraries := map[int64]bool{}, map[string]bool{}
	for _, text := range texts {
		removed[text.ID], libraries[text.Library] = true, true
	}
	for library := range libraries {
		err := index.Remove(db, transact, library, func(passage int64) bool { return removed[textOf(passage)] })
		if err != nil {
			return err
		}
		if err := index.Merge(db, transact, library); err != nil {
			return err
		}
	}
	return nil
}

// purgePassages deletes from the end, so that a purge that was cut short finds the rest.
func (t Text) purgePassages(transact index.Transact) error {
	first, last := t.passageID(0), t.passageID(1<<positionBits-1)
	for last >= first {
		err := transact(func(tx dbx.Builder) error {
			params := dbx.Params{"first": first, "last": last}
			const newest = `SELECT coalesce(max(id), 0) FROM document_passages WHERE id BETWEEN {:first} AND {:last}`
			if err := tx.NewQuery(newest).Bind(params).Row(&last); err != nil {
				return err
			}
			last -= purgePassages
			params["first"] = max(first, last+1)
			return records.Execute(tx, params,
				`DELETE FROM document_vectors WHERE passage BETWEEN {:first} AND {:last}`,
				`DELETE FROM document_passages WHERE id BETWEEN {:first} AND {:last}`)
		})
		if err != nil {
			return fmt.Errorf("delete passages: %w", err)
		}
	}
	return nil
}

func (t Text) delete(tx dbx.Builder) error {
	_, err := tx.Delete("document_texts", dbx.HashExp{"id": t.ID}).Execute()
	return problem.Wrap(err, "delete a text")
}

// deleteFiles deletes a document's file, which PocketBase forgets in a crash and never hears of when a
// whole library goes. Of an attached file it deletes only the pictures of pages: the rest is its message's.
func (l *Library) deleteFiles(t Text) error {
	if t.File == "" {
		return nil
	}
	prefix := t.File
	if t.Message != "" {
		prefix += pageImageInfix
	}
	err := l.withStorage(func(storage *filesystem.System) error { return errors.Join(storage.DeletePrefix(prefix)...) })
	// This fails, as it should, if the folder has other files or they are on S3.
	_ = os.Remove(filepath.Join(l.app.DataDir(), core.LocalStorageDirName, path.Dir(t.File)))
	return problem.Wrap(err, "delete a document's file")
}
