package search

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pocketbase/dbx"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

// newIndex returns a database with the index's tables and one chat.
func newIndex(t testing.TB) *dbx.DB {
	db, err := sqlite.Open(filepath.Join(t.TempDir(), "index.db"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	err = records.Execute(db, nil, `
		CREATE VIRTUAL TABLE search USING fts5 (terms, tokenize = 'ascii', columnsize = 0);
		CREATE TABLE search_entries (entry INTEGER PRIMARY KEY, session TEXT, message TEXT, UNIQUE (session, message));
		CREATE VIRTUAL TABLE search_long USING fts5 (terms, tokenize = 'ascii', columnsize = 0);
		CREATE TABLE search_parts (part INTEGER PRIMARY KEY, entry INTEGER);
		CREATE TABLE search_erasure (name, marked DEFAULT 0, bulk DEFAULT FALSE);
		INSERT INTO search_erasure (name) VALUES ('search'), ('search_long');
		CREATE TABLE sessions AS SELECT 'chat' AS id`)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// find makes texts the whole index, a second apart, and returns the numbers of those that match.
func find(t rapid.TB, db *dbx.DB, q Query, texts ...string) (found []int) {
	entries := make([]Entry, len(texts))
	for i, text := range texts {
		at := time.Unix(int64(-i), 0)
		entries[i] = Entry{Session: "chat", Message: strconv.Itoa(i), Owner: "ann", At: at, Text: text}
	}
	err := RemoveChat(db, "chat")
	if err == nil {
		err = Add(db, entries)
	}
	if err != nil {
		t.Fatal(err)
	}
	look := func(scope Scope) (numbers []int) {
		err := q.Find(context.Background(), db, scope, func(m Match) bool {
			i, _ := strconv.Atoi(m.Message)
			numbers = append(numbers, i)
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
		return numbers
	}
	found = look(Scope{Owners: []string{"ann"}})
	if scanned := look(Scope{Owners: []string{"ann"}, MayBeSmall: true}); !slices.Equal(scanned, found) {
		t.Fatalf("a scan for %s finds %v, but the index %v", expression(q.phrases, nil), scanned, found)
	}
	return found
}

func TestParse(t *testing.T) {
	for input, want := range map[string]string{
		`red fox`:           `"red" AND "fox"*`,
		`red fox `:          `"red" AND "fox"`,
		`re* fox?`:          `"re"* AND "fox"`,
		`"red fox" den`:     `"red fox" AND "den"*`,
		`“red fox”`:         `"red fox"`,
		`„red fox“ «a b»`:   `"red fox" AND "a b"`,
		`Acme™ كتـــاب`:     `"acme tm" AND "كتاب"*`,
		"one\u200btwo":      `"one two"*`,
		`"red fo`:           `"red fo"*`,
		`it's e-mail`:       `"it s" AND "e mail"*`,
		`C++ 昨晚`:            `"c ＋ ＋" AND "昨 晚"`,
		`NOT a OR col:b -c`: `"not" AND "a" AND "or" AND "col b" AND "c"*`,
		`?!`:                `"？" AND "！"`,
		` `:                 ``,
	} {
		if q, err := Parse(input); err != nil || expression(q.phrases, nil) != want {
			t.Errorf("%q gives %s, %v; want %s", input, expression(q.phrases, nil), err, want)
		}
	}
}

var texts = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"a", "ab", "B", "é", "E\u0301", "Привіт", "昨", "晚", "が", "한", "😀", "+", "1",
		" ", " ", " ", "\n", ", ", `"`, "*", "-",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
})

// FTS5 and the highlighter are separate implementations of matching.
func TestTheIndexFindsWhatTheHighlighterDoes(t *testing.T) {
	db := newIndex(t)
	rapid.Check(t, func(t *rapid.T) {
		stored := rapid.SliceOfN(texts, 1, 30).Draw(t, "stored")
		typed := []rune(rapid.SampledFrom(stored).Draw(t, "source"))
		from := rapid.IntRange(0, len(typed)).Draw(t, "from")
		q, _ := Parse(string(typed[from:rapid.IntRange(from, len(typed)).Draw(t, "to")]))

		var want []int
		for i, text := range stored {
			lacks := func(p phrase) bool { return len(Query{[]phrase{p}}.locate(text)) == 0 }
			if !q.Empty() && !slices.ContainsFunc(q.phrases, lacks) {
				want = append(want, i)
			}
		}
		if got := find(t, db, q, stored...); !slices.Equal(got, want) {
			t.Fatalf("%s finds %v, want %v", expression(q.phrases, nil), got, want)
		}
	})
}

func TestCaseAndUnicodeFormDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		for _, variant := range []string{strings.ToUpper(text), norm.NFC.String(text), norm.NFD.String(text)} {
			if termsOf(variant) != termsOf(text) {
				t.Fatalf("%q gives %q, but %q gives %q", text, termsOf(text), variant, termsOf(variant))
			}
		}
	})
}

// FuzzQuery holds that any query is valid for FTS5 and finds its own text.
func FuzzQuery(f *testing.F) {
	seeds := []string{
		`"a b`, "C++", "100%", "a* NEAR(b", "昨晚", "ﷺ ½ ⑴",
		"e\u0301\u200d", "\xff\x00", "＂＊", "´", "a™ ㈱ ㍿",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	db := newIndex(f)
	f.Fuzz(func(t *testing.T, input string) {
		q, err := Parse(input)
		if err != nil || q.Empty() {
			return
		}
		if found := find(t, db, q, input); len(found) != 1 {
			t.Fatalf("%q does not find itself by %s", input, expression(q.phrases, nil))
		}
		snippet, highlights := q.Snippet(input)
		end := 0
		for _, h := range highlights {
			if h[0] < end || h[1] <= h[0] || h[1] > utf8.RuneCountInString(snippet) {
				t.Fatalf("%q has the highlights %v", snippet, highlights)
			}
			end = h[1]
		}
		if len(highlights) == 0 || !utf8.ValidString(snippet) {
			t.Fatalf("%q gives the snippet %q with %v", input, snippet, highlights)
		}
	})
}
