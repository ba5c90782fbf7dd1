package sqlite

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/pocketbase/dbx"
)

var errUndo = errors.New("undo")

// shared is a writer whose transactions share commits, and a reader of the same file.
type shared struct {
	t              *testing.T
	writer, reader *dbx.DB
}

func openShared(t *testing.T) shared {
	path := filepath.Join(t.TempDir(), "data.db")
	s := shared{t, open(t, path), open(t, path)}
	exec(t, s.writer, `CREATE TABLE t (n INTEGER PRIMARY KEY, data)`)
	ShareCommits(s.writer)
	return s
}

func insert(db dbx.Builder, n, bytes int) error {
	_, err := db.NewQuery(`INSERT INTO t VALUES ({:n}, zeroblob({:bytes}))`).
		Bind(dbx.Params{"n": n, "bytes": bytes}).Execute()
	return err
}

// member is a transaction that inserts a row, and then waits to be told what else to do.
type member struct {
	then   chan func(*dbx.Tx) error
	result chan error
}

func (s shared) begin(n int) member {
	m := member{make(chan func(*dbx.Tx) error), make(chan error, 1)}
	go func() {
		m.result <- s.writer.Transactional(func(tx *dbx.Tx) error {
			return errors.Join(insert(tx, n, 1), (<-m.then)(tx))
		})
	}()
	synctest.Wait()
	return m
}

func (m member) endAfter(fn func(*dbx.Tx) error) {
	m.then <- fn
	synctest.Wait()
}

func (m member) end(err error) { m.endAfter(func(*dbx.Tx) error { return err }) }

func (m member) want(t *testing.T, want error) {
	t.Helper()
	if err := <-m.result; !errors.Is(err, want) {
		t.Errorf("a transaction ended with %v, want %v", err, want)
	}
}

func (s shared) wantRows(want ...int) {
	s.t.Helper()
	var got []int
	if err := s.reader.NewQuery(`SELECT n FROM t ORDER BY n`).Column(&got); err != nil || !slices.Equal(got, want) {
		s.t.Fatalf("the committed rows are %v (%v), want %v", got, err, want)
	}
}

func TestWaitingTransactionsShareACommitAndFailAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		first, second, third := s.begin(1), s.begin(2), s.begin(3)
		first.end(nil)
		second.end(errUndo)
		s.wantRows()
		if len(first.result)+len(second.result) > 0 {
			t.Fatal("a transaction has returned before its commit")
		}
		third.end(nil)
		first.want(t, nil)
		second.want(t, errUndo)
		third.want(t, nil)
		s.wantRows(1, 3)
	})
}

func TestAFailedFirstOrLastMemberCostsTheOthersNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		first, second, third := s.begin(1), s.begin(2), s.begin(3)
		first.end(errUndo)
		second.end(nil)
		third.end(errUndo)
		second.want(t, nil)
		s.wantRows(2)
	})
}

func TestAnOldGroupTakesNoMoreMembers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		first, second := s.begin(1), s.begin(2)
		time.Sleep(2 * maxGroupAge)
		first.end(nil)
		s.wantRows(1)
		second.end(nil)
	})
}

func TestAFullDiskFailsEveryMemberThatItUndoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		exec(t, s.writer, `PRAGMA max_page_count = 20`)
		first, second, third := s.begin(1), s.begin(2), s.begin(3)
		first.end(nil)
		second.endAfter(func(tx *dbx.Tx) error {
			_ = insert(tx, 20, 1<<20) // what follows must not be committed by itself
			return insert(tx, 21, 1)
		})
		third.end(nil)
		first.want(t, sqlite3.FULL)
		second.want(t, sqlite3.FULL)
		third.want(t, nil)
		s.wantRows(3)
	})
}

func TestACancelledMemberDoesNotUndoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		first, second := s.begin(1), s.begin(2)
		first.end(nil)
		second.endAfter(func(tx *dbx.Tx) error {
			const slow = `WITH c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT {:n}) INSERT INTO t SELECT max(i), 0 FROM c`
			ctx := &cancelledLater{Context: t.Context()}
			_, _ = tx.NewQuery(slow).Bind(dbx.Params{"n": 20_000}).WithContext(ctx).Execute()
			return errUndo
		})
		first.want(t, nil)
		s.wantRows(1)
	})
}

// cancelledLater ends while SQLite is in the middle of a statement.
type cancelledLater struct {
	context.Context
	asked int
}

func (c *cancelledLater) Err() error {
	if c.asked++; c.asked > 5 {
		return context.Canceled
	}
	return nil
}

func TestAStatementOutsideATransactionCommitsTheGroupFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openShared(t)
		first := s.begin(1)
		vacuumed := make(chan error, 1)
		go func() {
			_, err := s.writer.NewQuery(`VACUUM`).Execute()
			vacuumed <- err
		}()
		synctest.Wait()
		second := s.begin(2)
		first.end(nil)
		if err := <-vacuumed; err != nil {
			t.Fatal(err)
		}
		s.wantRows(1)
		second.end(nil)
	})
}

func TestARowIsStoredExactlyWhenItsTransactionSaysSo(t *testing.T) {
	s := openShared(t)
	var writers sync.WaitGroup
	for w := range 16 {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for n := w * 100; n < w*100+40; n++ {
				var err error
				if kind := random.IntN(8); kind == 0 {
					err = insert(s.writer, n, 1)
				} else {
					err = s.writer.Transactional(func(tx *dbx.Tx) error {
						if err := insert(tx, n, random.IntN(9000)); err != nil || kind > 2 {
							return err
						}
						return errUndo
					})
				}
				var stored bool
				readErr := s.reader.NewQuery(`SELECT count(*) FROM t WHERE n = {:n}`).Bind(dbx.Params{"n": n}).Row(&stored)
				if readErr != nil || stored != (err == nil) || (err != nil && !errors.Is(err, errUndo)) {
					t.Errorf("row %d ended with %v, and is stored: %t (%v)", n, err, stored, readErr)
				}
			}
		})
	}
	writers.Wait()
}
