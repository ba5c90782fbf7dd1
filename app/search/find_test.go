package search

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
)

const interleavedChats = 7

// interleaved fills an index with entries whose chats take turns, numbered from the newest.
// All have "pine", and every sixtieth "marten" too.
func interleaved(t *testing.T, n int) *dbx.DB {
	db, entries := newIndex(t), make([]Entry, n)
	for i := range entries {
		entries[i] = Entry{
			Session: strconv.Itoa(i % interleavedChats), Message: strconv.Itoa(i),
			At: time.Unix(int64(-i), 0), Text: "pine",
		}
		if i%60 == 0 {
			entries[i].Text += " marten"
		}
	}
	err := Add(db, entries)
	if err == nil {
		err = records.Execute(db, nil, `INSERT INTO sessions SELECT DISTINCT session FROM search_entries`)
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestFindRestGoesOnWhereFindStopped(t *testing.T) {
	const entries = 2 * manyChats
	db := interleaved(t, entries)
	for typed, every := range map[string]int{"pine ": 1, "pi": 1, "marten ": 60, "mart": 60, "pine mart": 60} {
		// With few chats it scans. With many it walks, to the end or else to where the scan takes over.
		for _, chats := range []int{1, manyChats + 1, entries + 1} {
			q, _ := Parse(typed)
			var got, want []string
			var last Match
			err := q.Find(t.Context(), db, Scope{}, func(m Match) bool {
				got, last = append(got, m.Message), m
				return len(got) < 3
			})
			if err == nil {
				err = q.FindRest(t.Context(), db, Scope{}, chats, last, func(m Match) bool {
					got = append(got, m.Message)
					return true
				})
			}
			for i := 0; i < entries; i += every {
				want = append(want, strconv.Itoa(i))
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%q in %d chats: %d matches and %v, want %d in order", typed, chats, len(got), err, len(want))
			}
		}
	}
}

func TestAChatThatIsDoneIsPassedOver(t *testing.T) {
	db := interleaved(t, 100)
	for _, typed := range []string{"pine ", "pi"} {
		q, _ := Parse(typed)
		done := map[string]Match{"1": {}}
		var got []string
		err := q.Find(t.Context(), db, Scope{Done: done}, func(m Match) bool {
			got, done[m.Session] = append(got, m.Message), m
			return true
		})
		if want := []string{"0", "2", "3", "4", "5", "6"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%q finds %v and %v, want %v", typed, got, err, want)
		}
	}
}
