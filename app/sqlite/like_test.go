package sqlite

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// LIKE without ESCAPE is still the one that SQLite has.
func TestLikeAgreesWithSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.db")
	db, err := Open(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters ...string) (text string) {
		for range random.IntN(6) {
			text += letters[random.IntN(len(letters))]
		}
		return text
	}
	for range 5000 {
		text, pattern := word("a", "A", "b", "é", "É"), word("a", "B", "é", "%", "%", "_")
		var ours, own bool
		err := db.DB().QueryRow(`SELECT ?1 LIKE ?2 ESCAPE '\', ?1 LIKE ?2`, text, pattern).Scan(&ours, &own)
		if err != nil || ours != own {
			t.Fatalf("%q LIKE %q is %v, want %v (%v)", text, pattern, ours, own, err)
		}
	}
	for pattern, want := range map[string]bool{`5\%\_\\`: true, `%\_%`: true, `\_%`: false, `%\`: false} {
		var got bool
		err := db.DB().QueryRow(`SELECT '5%_\' LIKE ? ESCAPE '\'`, pattern).Scan(&got)
		if err != nil || got != want {
			t.Errorf("the pattern %q gives %v, %v", pattern, got, err)
		}
	}
}

func TestLikeGivesUpWhenInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if parseLike([]byte("%a_b%"), '\\').matches(ctx, []byte(strings.Repeat("a", 100)+"b")) {
		t.Error("it searched on")
	}
}
