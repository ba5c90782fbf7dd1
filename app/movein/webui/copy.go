package webui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// SQLite writes beside a database even to read it: it makes a shared-memory file, and moves the
// write-ahead log into the database. So the files are copied as plain bytes, and the copy is opened.
// See https://sqlite.org/fileformat2.html for the headers.

const (
	databaseMagic      = "SQLite format 3\x00"
	databaseHeaderSize = 100
	walHeaderSize      = 32
	walSuffix          = "-wal"
	journalSuffix      = "-journal"

	copyAttempts = 5
	copyPause    = 200 * time.Millisecond
)

var (
	errKeepsChanging = refusal("the database changed each time that it was copied; stop Open WebUI, and try again")
	// A rollback journal is never copied, because it can name further files for SQLite to open and delete.
	errUnfinishedWrite = refusal("webui.db-journal shows that a write is unfinished. " +
		"Start Open WebUI, which completes it, then stop it and try again")
)

func usesWAL(header string) bool { return len(header) > 18 && header[18] == 2 }

// fileState is what shows that a database has changed.
type fileState struct {
	header, walHeader string
	size, modified    int64
	hasJournal        bool
}

// copyLive copies a database that a running Open WebUI may be writing to.
func copyLive(ctx context.Context, from, to string) error {
	from, err := filepath.EvalSymlinks(from) // the log lies beside the real file
	if err != nil {
		return refusal("%v", err)
	}
	for attempt := 1; ; attempt++ {
		err := copyOnce(ctx, from, to)
		if attempt == copyAttempts || !errors.Is(err, errKeepsChanging) && !errors.Is(err, errUnfinishedWrite) {
			return err
		}
		time.Sleep(copyPause)
	}
}

func copyOnce(ctx context.Context, from, to string) error {
	before, err := readState(from)
	if err != nil {
		return err
	}
	if before.hasJournal {
		return errUnfinishedWrite
	}
	folder, name := os.DirFS(filepath.Dir(from)), filepath.Base(from)
	if err := copyFile(ctx, folder, name, to); err != nil {
		return err
	}
	_ = os.Remove(to + walSuffix) // an earlier attempt may have left one
	var walErr error
	if before.walHeader != "" {
		walErr = copyFile(ctx, folder, name+walSuffix, to+walSuffix)
	}
	after, err := readState(from)
	if err != nil {
		return err
	}
	// A log only grows until it gets a new header. So if it has kept its header, its copy
	// holds every page that was moved into the database while that was being copied.
	if before == after || before.walHeader != "" && before.walHeader == after.walHeader {
		return walErr
	}
	return errKeepsChanging
}

func readState(database string) (state fileState, err error) {
	info, err := os.Stat(database)
	if err == nil {
		state.size, state.modified = info.Size(), info.ModTime().UnixNano()
		state.header, err = readStart(database, databaseHeaderSize)
	}
	if err == nil && holdsBytes(database+walSuffix) {
		state.walHeader, err = readStart(database+walSuffix, walHeaderSize)
		if errors.Is(err, fs.ErrNotExist) { // its last user has just closed it
			return state, errKeepsChanging
		}
	}
	if err != nil {
		return state, refusal("%v", err)
	}
	state.hasJournal = holdsBytes(database + journalSuffix)
	return state, nil
}

func holdsBytes(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// readStart returns a file's first bytes, or all of a shorter one.
func readStart(name string, size int64) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, size))
	return string(start), err
}

func copyFile(ctx context.Context, from fs.FS, name, to string) error {
	in, err := from.Open(name)
	if err != nil {
		return refusal("%s cannot be read: %v", name, err)
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("make a temporary file: %w", err)
	}
	_, err = io.Copy(out, Watch(ctx, name, in))
	return errors.Join(err, out.Close())
}

// Watch returns a reader that stops with ctx, and whose faults are refusals of the data by this name.
func Watch(ctx context.Context, name string, r io.Reader) io.Reader {
	return sourceReader{ctx, name, r}
}

type sourceReader struct {
	ctx  context.Context
	name string
	r    io.Reader
}

func (s sourceReader) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = refusal("%s cannot be read: %v", s.name, err)
	}
	return n, err
}
