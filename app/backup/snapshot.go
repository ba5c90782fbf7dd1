package backup

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/document"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/search"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

// snapshot is a copy of the main database, which a backup may change.
type snapshot struct {
	db   *dbx.DB
	path string
}

func takeSnapshot(ctx context.Context, app core.App, path string) (*snapshot, error) {
	if err := copyDatabase(ctx, app.ConcurrentDB(), path); err != nil {
		return nil, err
	}
	db, err := openDatabase(path)
	if err != nil {
		return nil, err
	}
	return &snapshot{db, path}, nil
}

func openDatabase(path string) (*dbx.DB, error) { return sqlite.Open(path, false) }

// copyDatabase copies the rows as of one moment, and nothing of those deleted before it.
func copyDatabase(ctx context.Context, db dbx.Builder, to string) error {
	_, err := db.NewQuery(`VACUUM INTO {:path}`).Bind(dbx.Params{"path": to}).WithContext(ctx).Execute()
	return err
}

// attachmentsByChat lists the files of the chats that are not deleted.
func (s *snapshot) attachmentsByChat(ctx context.Context) (chats [][]attachment, err error) {
	var selects []string
	for _, table := range fileTables {
		selects = append(selects, fmt.Sprintf(`
			SELECT r.session, '%s' AS source, r.id AS row, f.value AS name FROM %[1]s r, json_each(r.files) f
			WHERE r.files != '[]' AND r.session IN (SELECT id FROM sessions)`, table))
	}
	var files []attachment
	err = s.db.NewQuery(strings.Join(selects, " UNION ") + " ORDER BY 1").WithContext(ctx).All(&files)
	for i, file := range files {
		if i == 0 || file.Session != files[i-1].Session {
			chats = append(chats, nil)
		}
		chats[len(chats)-1] = append(chats[len(chats)-1], file)
	}
	return chats, err
}

// deleteChat leaves a chat as a delete does before its purge.
func (s *snapshot) deleteChat(id string) error {
	return records.Execute(s.db, dbx.Params{"id": id},
		`DELETE FROM shares WHERE session = {:id}`,
		`DELETE FROM sessions WHERE id = {:id}`,
		`INSERT OR IGNORE INTO purges (session) VALUES ({:id})`)
}

// detach takes a file's name out of its row.
func (s *snapshot) detach(file attachment) error {
	return records.Execute(s.db, dbx.Params{"id": file.Row, "name": file.Name}, `
		UPDATE `+file.Source+`
		SET files = (SELECT json_group_array(value) FROM json_each(files) WHERE value != {:name})
		WHERE id = {:id}`)
}

// saveWithoutDeleted writes a database that holds no trace of the deleted chats' text.
func (s *snapshot) saveWithoutDeleted(ctx context.Context, to string) error {
	var deleted []string
	if err := s.db.Select("session").From("purges").Column(&deleted); err != nil {
		return err
	}
	err := s.db.TransactionalContext(ctx, nil, func(tx *dbx.Tx) error {
		if err := search.BeginBulk(tx); err != nil { // since the index is merged below anyway
			return err
		}
		for _, session := range deleted {
			for _, table := range []string{"shares", "feedback", "tool_calls", "steps", "tasks", "messages"} {
				if _, err := tx.Delete(table, dbx.HashExp{"session": session}).Execute(); err != nil {
					return err
				}
			}
			// The chat itself is still there while its owner is being deleted.
			if _, err := tx.Delete("sessions", dbx.HashExp{"id": session}).Execute(); err != nil {
				return err
			}
			if err := search.RemoveChat(tx, session); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := document.PurgeCopy(s.db); err != nil {
		return err
	}
	// The index may still hold the words of chats that were purged earlier, too.
	if err := search.Compact(s.db.WithContext(ctx)); err != nil {
		return err
	}
	// Without its mark, the copy cannot pass for the database of a server that has merely restarted.
	if err := records.Execute(s.db, nil, `UPDATE run_marker SET token = ''`); err != nil {
		return err
	}
	return copyDatabase(ctx, s.db, to)
}

// remove may be called twice. Whatever it fails to delete goes with the work folder.
func (s *snapshot) remove() {
	_ = s.db.Close()
	_ = os.Remove(s.path)
}
