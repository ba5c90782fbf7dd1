package journal

import (
	"errors"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"pgregory.net/rapid"
)

type tester interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t tester, path string, beforePrune func() error, unfinished ...string) *Journal {
	t.Helper()
	j, err := Open(path, unfinished, Options{BeforePrune: beforePrune, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	return j
}

func safe() error { return nil }

func await(t tester, log *Log, condition func(Reply, error) bool) Reply {
	t.Helper()
	for {
		saved, changed, failure := log.Saved()
		if condition(saved, failure) {
			return saved
		}
		select {
		case <-changed:
		case <-time.After(time.Minute):
			t.Fatalf("the log stays at %+v (%v)", saved, failure)
		}
	}
}

func hasText(text string) func(Reply, error) bool {
	return func(r Reply, _ error) bool { return r.Text == text }
}

func connect(t *testing.T, path string) *sqlite3.Conn {
	conn, err := sqlite3.Open(path)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.BusyTimeout(time.Minute))
	return conn
}

func rowsOf(t *testing.T, conn *sqlite3.Conn, task string) int {
	stmt, _, err := conn.Prepare(`SELECT count(*) FROM entries WHERE task = ` + sqlite3.Quote(task))
	must(t, err)
	defer stmt.Close()
	stmt.Step()
	return stmt.ColumnInt(0)
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out")
		}
	}
}

func TestReopeningGivesBackEveryReply(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	run := 0
	rapid.Check(t, func(t *rapid.T) {
		run++
		ids := []string{string(rune(run)) + "a", string(rune(run)) + "b"}
		opening := Reply{Text: rapid.String().Draw(t, "opening")}
		want := make([]Reply, len(ids))
		for range rapid.IntRange(1, 3).Draw(t, "restarts") {
			j := open(t, path, safe, ids...)
			for i, id := range ids {
				log := j.Log(id, 0, opening)
				if saved, _, _ := log.Saved(); want[i].Size() > 0 && !reflect.DeepEqual(saved, want[i]) {
					t.Fatalf("recovered %+v, want %+v", saved, want[i])
				}
				for _, text := range rapid.SliceOfN(rapid.String(), 0, 5).Draw(t, "pieces") {
					if rapid.Bool().Draw(t, "seam") {
						log.Resume(text, "")
					} else {
						log.Append(text, rapid.String().Draw(t, "reasoning"))
					}
				}
				want[i] = log.Written()
			}
			must(t, j.Close())
		}
	})
}

func TestTextIsHeldBackWhileWritesFail(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	j := open(t, path, safe)
	log := j.Log("a", 0, Reply{})
	log.Append("one", "")
	await(t, log, hasText("one"))

	other := connect(t, path)
	must(t, other.Exec(`BEGIN IMMEDIATE`))
	log.Append(" two", "")
	if saved := await(t, log, func(_ Reply, failure error) bool { return failure != nil }); saved.Text != "one" {
		t.Fatalf("shown %q, which is not saved", saved.Text)
	}
	log.Append(" three", "")
	must(t, other.Exec(`ROLLBACK`))
	await(t, log, func(r Reply, failure error) bool { return r.Text == "one two three" && failure == nil })
	must(t, j.Close())

	j = open(t, path, safe, "a")
	await(t, j.Log("a", 0, Reply{}), hasText("one two three"))
	must(t, j.Close())
}

func TestRowsOutliveAReplyUntilItsFinalCopyIsSafe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	var refusals atomic.Int32
	var synced atomic.Bool
	j := open(t, path, func() error {
		if synced.Load() {
			return nil
		}
		refusals.Add(1)
		return errors.New("the disk is not ready")
	})
	done, going := j.Log("done", 0, Reply{}), j.Log("going", 0, Reply{})
	for _, log := range []*Log{done, going} {
		log.Append("text", "")
		await(t, log, hasText("text"))
	}
	done.Retire()

	conn := connect(t, path)
	eventually(t, func() bool { return refusals.Load() >= 2 })
	if rowsOf(t, conn, "done") == 0 {
		t.Fatal("pruned before the final copy was safe")
	}
	synced.Store(true)
	eventually(t, func() bool { return rowsOf(t, conn, "done") == 0 })
	if rowsOf(t, conn, "going") == 0 {
		t.Fatal("pruned an unfinished reply")
	}
	must(t, j.Close())

	// At the next start, "going" is no longer among the unfinished.
	j = open(t, path, safe)
	eventually(t, func() bool { return rowsOf(t, conn, "going") == 0 })
	must(t, j.Close())
}

func TestACursorFitsOnlyTheTextBeforeIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seen := Reply{Text: rapid.StringN(1, 20, -1).Draw(t, "text"), Reasoning: rapid.String().Draw(t, "reasoning")}
		more := rapid.String().Draw(t, "more")
		var cursor Cursor
		cursor.Advance(seen)
		id := string(cursor.Append(nil))

		resumed, ok := ParseCursor(id, Reply{Text: seen.Text + more, Reasoning: seen.Reasoning})
		text, reasoning := resumed.Advance(Reply{Text: seen.Text + more, Reasoning: seen.Reasoning})
		if !ok || text != more || reasoning != "" {
			t.Fatalf("resumed (%t) with %q and %q, want %q", ok, text, reasoning, more)
		}
		changed := []byte(seen.Text + more)
		changed[0]++
		for _, other := range []string{string(changed), seen.Text[1:]} {
			if _, ok := ParseCursor(id, Reply{Text: other, Reasoning: seen.Reasoning}); ok {
				t.Fatalf("a cursor after %q fits %q", seen.Text, other)
			}
		}
	})
}

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"", "0.0.0.0", "-1.0.0.0", "2.d8932aac.0.0", "99999999999999999999.0.0.0"} {
		f.Add(seed, "hi there")
	}
	f.Fuzz(func(t *testing.T, id, text string) {
		cursor, ok := ParseCursor(id, Reply{Text: text})
		if rest, _ := cursor.Advance(Reply{Text: text}); !ok && rest != text {
			t.Fatalf("the bad cursor %q skipped text", id)
		}
	})
}
