package tests

import (
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// That replies are not held up shows in the order of events: several start and
// end while the deletion is still under way.
func TestRepliesGoOnDuringALargeDeletion(t *testing.T) {
	server, _, ann := startChat(t)
	bob, db := server.Member(), server.DB("data.db")
	const rows = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) `
	long := bob.Ask("", "Hello").Session
	execSQL(t, db, rows+`INSERT INTO messages (session, role, content) SELECT ?, 'user', 'Hello' FROM n`, long)
	if output, err := server.Run("reindex"); err != nil {
		t.Fatal(err, output)
	}
	execSQL(t, db, rows+`INSERT INTO sessions (owner) SELECT ? FROM n LIMIT 3000`, bob.ID)
	// Each deleted row notes how many of Ann's replies had ended by then.
	execSQL(t, db, `CREATE TABLE seen (what, replies)`)
	for _, table := range []string{"messages", "sessions"} {
		execSQL(t, db, `CREATE TRIGGER note_`+table+` AFTER DELETE ON `+table+` WHEN old.rowid % 50 = 0 BEGIN
			INSERT INTO seen SELECT '`+table+`', count(*) FROM tasks WHERE owner = '`+ann.ID+`' AND status = 'completed'; END`)
	}

	owner := server.Owner()
	go func() { _, _ = owner.Try("DELETE", h.Records("users")+"/"+bob.ID, nil) }()
	h.Eventually(t, "Bob and his chats to be gone", func() bool {
		ann.Ask("", "Still there?")
		return countRows(t, db, "users WHERE id = ?", bob.ID)+countRows(t, db, "purges") == 0
	})
	for _, table := range []string{"messages", "sessions"} {
		if n := countRows(t, db, "(SELECT DISTINCT replies FROM seen WHERE what = ?)", table); n < 4 {
			t.Errorf("replies ended at only %d points while %s were being deleted", n-1, table)
		}
	}
	h.Equal(t, "messages left", countRows(t, db, "messages WHERE session = ?", long), 0)
	h.Equal(t, "search entries left", countRows(t, db, "search_entries WHERE session = ?", long), 0)
}
