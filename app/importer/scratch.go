package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pocketbase/pocketbase/core"
)

// scratch keeps uploads and nested zips, end to end in one temporary file. That
// lies in the data folder, because a container may have no other with room, and
// in the part of it that backups leave out and a start clears.
type scratch struct {
	dataDir string
	file    *os.File
	size    int64
}

// readError is a fault of what was being read, rather than of the server's disk.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

func (s *scratch) keep(ctx context.Context, r io.Reader) (*io.SectionReader, error) {
	if s.file == nil {
		folder := filepath.Join(s.dataDir, core.LocalTempDirName)
		err := os.MkdirAll(folder, 0o700)
		if err == nil {
			s.file, err = os.CreateTemp(folder, "import-")
		}
		if err != nil {
			return nil, fmt.Errorf("make a temporary file: %w", err)
		}
	}
	start := s.size
	size, err := io.Copy(s.file, watchedReader{ctx, r, func(int) {}})
	s.size += size
	return io.NewSectionReader(s.file, start, size), err
}

// remove leaves the scratch empty, and ready for more.
func (s *scratch) remove() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // a command's start may have removed it
	}
	s.file, s.size = nil, 0
}

// watchedReader tells of each read, stops with its context, and marks its own faults.
type watchedReader struct {
	ctx  context.Context
	r    io.Reader
	tell func(bytes int)
}

func (w watchedReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.tell(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readError{err}
	}
	return n, err
}
