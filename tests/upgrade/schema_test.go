package upgrade_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAnUpgradedDatabaseIsLikeAFreshOne(t *testing.T) {
	fresh := schemaOf(t, h.Start(t))
	fixtures, _ := filepath.Glob("testdata/*.zip")
	for _, path := range fixtures {
		w := newWorld(t)
		w.load(path)
		w.Start()
		upgraded := schemaOf(t, w.Server)
		for _, item := range fresh {
			if !slices.Contains(upgraded, item) {
				t.Errorf("%s lacks, once upgraded:\n%s", path, item)
			}
		}
		for _, item := range upgraded {
			if !slices.Contains(fresh, item) {
				t.Errorf("a fresh database lacks what %s has:\n%s", path, item)
			}
		}
	}
}

// secrets differ from one server to the next.
var secrets = regexp.MustCompile(`"secret":"[^"]*"`)

// schemaOf lists a database's tables, indexes and triggers, and its collections with their fields and rules.
func schemaOf(t *testing.T, server *h.Server) (items []string) {
	t.Helper()
	rows, err := server.DB("data.db").Query(`
		SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_stat*'
		UNION ALL
		SELECT json_array(name, type, listRule, viewRule, createRule, updateRule, deleteRule, json(fields), json(options))
		FROM _collections`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var item string
		if err := rows.Scan(&item); err != nil {
			t.Fatal(err)
		}
		items = append(items, strings.Join(strings.Fields(secrets.ReplaceAllString(item, "")), " "))
	}
	if err := rows.Err(); err != nil || len(items) == 0 {
		t.Fatalf("the schema has %d items: %v", len(items), err)
	}
	return items
}
