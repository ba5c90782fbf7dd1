package harness

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// migrated holds empty databases that the program under test has made. Running the migrations
// takes ten times the CPU of the rest of a start, and for most tests more than the test itself.
var migrated struct {
	sync.Mutex
	files map[string][]byte
}

func migratedFiles(t testing.TB) map[string][]byte {
	migrated.Lock()
	defer migrated.Unlock()
	if migrated.files != nil {
		return migrated.files
	}
	empty := &Server{t: t, Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(empty.Dir, "data.db"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := empty.Run("reindex"); err != nil { // every command migrates, and this one adds nothing
		t.Fatalf("make empty databases: %v\n%s", err, output)
	}
	files := map[string][]byte{}
	for _, name := range []string{"data.db", "auxiliary.db"} {
		content, err := os.ReadFile(filepath.Join(empty.Dir, name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = content
	}
	migrated.files = files
	return files
}

// skipMigrations puts those databases in the server's folder.
func (s *Server) skipMigrations() {
	for name, content := range migratedFiles(s.t) {
		if err := os.WriteFile(filepath.Join(s.Dir, name), content, 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
}
