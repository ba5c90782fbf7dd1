package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

// Words come in pairs that differ only in their last letter, so that a page's key can be a whole word.
var wordOfChat = regexp.MustCompile(`[a-z]{3}chat(\d+)xy`)

func pairs(random *rand.Rand, chat, n int) string {
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "%c%c%cchat%dxy", 'a'+random.IntN(26), 'a'+random.IntN(26), 'a'+random.IntN(26), chat)
		stem := text.String()[strings.LastIndex(text.String(), " ")+1:]
		text.WriteString("a " + stem + "b common ")
	}
	return text.String()
}

func TestEraseLeavesNoWordOfARemovedChat(t *testing.T) {
	for name, c := range map[string]struct{ large, pairs, version int }{
		"tiny":          {largeDatabase, 3, 4},
		"merged":        {largeDatabase, 150, 4},
		"secure-delete": {0, 60, 5},
	} {
		t.Run(name, func(t *testing.T) {
			defer func(was int) { largeDatabase = was }(largeDatabase)
			largeDatabase = c.large
			db, random := newIndex(t), rand.New(rand.NewPCG(1, 2))
			transact := func(fn func(dbx.Builder) error) error {
				return db.Transactional(func(tx *dbx.Tx) error { return fn(tx) })
			}
			check(t, records.Execute(db, nil, mainTable.command("pgsz", 500), mainTable.command("usermerge", 2)))
			live := map[int]string{}
			for chat := range 80 {
				live[chat] = pairs(random, chat, 1+random.IntN(c.pairs))
				entry := Entry{Session: strconv.Itoa(chat), At: time.Unix(random.Int64N(1000), 0), Text: live[chat]}
				check(t, Add(db, []Entry{entry}))
				if random.IntN(3) == 0 {
					continue
				}
				for old := range chat + 1 {
					if live[old] != "" && (random.IntN(12) == 0 || chat%40 == 39) {
						check(t, transact(func(tx dbx.Builder) error { return RemoveChat(tx, strconv.Itoa(old)) }))
						delete(live, old)
					}
				}
				if chat%7 == 0 {
					check(t, Compact(db))
				} else {
					check(t, Erase(db, transact))
				}
				wantOnlyWordsOf(t, db, live)
			}
			var version int
			check(t, db.NewQuery(`SELECT v FROM search_config WHERE k = 'version'`).Row(&version))
			if version != c.version {
				t.Errorf("the index has format %d, want %d", version, c.version)
			}
		})
	}
}

func wantOnlyWordsOf(t *testing.T, db *dbx.DB, live map[int]string) {
	t.Helper()
	var path string
	check(t, db.NewQuery(`SELECT file FROM pragma_database_list`).Row(&path))
	check(t, sqlite.EmptyLog(path))
	for _, file := range sqlite.Files(path) {
		content, err := os.ReadFile(file)
		check(t, err)
		for _, found := range wordOfChat.FindAllSubmatch(content, -1) {
			if chat, _ := strconv.Atoi(string(found[1])); live[chat] == "" {
				t.Fatalf("%s still holds %s", file, found[0])
			}
		}
	}
	// This compares the index with its texts, and every key with its page.
	check(t, records.Execute(db, nil, `INSERT INTO search (search) VALUES ('integrity-check')`))
	for _, text := range live {
		var missed int
		check(t, db.NewQuery(`SELECT count(*) FROM json_each({:words}) WHERE NOT EXISTS (SELECT 1 FROM search(value))`).
			Bind(dbx.Params{"words": `["` + strings.Join(strings.Fields(text)[:2], `","`) + `"]`}).Row(&missed))
		if missed > 0 {
			t.Fatalf("a search misses words of %.30s", text)
		}
	}
}

func FuzzFirstTerm(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x08\x030hi\x04"))
	f.Fuzz(func(t *testing.T, page []byte) {
		if term, err := firstTerm(page); err == nil && len(term) == 0 {
			t.Fatal("an empty term would be a segment's first key")
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
