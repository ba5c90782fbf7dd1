package harness

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// FilesWith lists the files of the data folder, but for backups, whose name or raw bytes hold the text.
func (s *Server) FilesWith(text string) (paths []string) {
	s.t.Helper()
	err := filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if path == filepath.Join(s.Dir, "backups") {
			return filepath.SkipDir
		}
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		name := path[len(s.Dir):]
		if bytes.Contains(append(content, name...), []byte(text)) {
			paths = append(paths, name)
		}
		if errors.Is(err, fs.ErrNotExist) { // the server has just removed it
			return nil
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return paths
}

// AwaitErased waits for the minute in which no file must be left with any of the texts.
func (s *Server) AwaitErased(texts ...string) {
	s.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for _, text := range texts {
		for paths := s.FilesWith(text); len(paths) > 0; paths = s.FilesWith(text) {
			if time.Now().After(deadline) {
				s.t.Fatalf("after a minute, %q is still in %v", text, paths)
			}
			time.Sleep(250 * time.Millisecond)
		}
	}
}
