package ingest_test

import (
	"path/filepath"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// tests/services has the rest of S3, against a real server.
func TestABrokenDownloadIsAFailureAndIsRepeated(t *testing.T) {
	bucket := harness.NewBucket(t)
	s, path := newSite(t, bucket.Env()), harness.TranscriptPath("garden", ada)
	bucket.Put(path, harness.JSONL(turns(1, 4)...))
	bucket.Cut.Store(true)
	harness.Equal(t, "the failures", s.admin.Sync().Strs("failures.#.file"), []string{path})
	harness.Equal(t, "chats", len(s.chats("garden")), 0)

	bucket.Cut.Store(false)
	s.sync()
	bucket.Put(path, harness.JSONL(turns(5, 8)...)) // of the same size and time
	s.sync()
	s.sync()
	s.expect("garden", ada, ids(turns(1, 8)...))
	harness.Equal(t, "downloads", bucket.Downloads.Load(), 3)
	left, _ := filepath.Glob(filepath.Join(s.Dir, "*", "transcript*"))
	harness.Equal(t, "downloads left on disk", left, nil)
}
