package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sort"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	// readerTimeout is how long EmptyLog keeps writers waiting for readers to finish.
	readerTimeout   = 50 * time.Millisecond
	emptyTries      = 5
	emptyRetryDelay = 200 * time.Millisecond
)

// RealPath follows links to a database, since SQLite keeps the log beside the file itself.
func RealPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil { // whoever opens the file reports it
		return path
	}
	return resolved
}

// EmptyLog empties a database's write-ahead log, which holds earlier versions of
// pages and so deleted text. While another connection keeps a read open, as a backup
// and Litestream do, it removes what it can. Call it again later.
func EmptyLog(path string) (err error) {
	path = RealPath(path)
	info, err := os.Stat(path + "-wal")
	if errors.Is(err, os.ErrNotExist) || (err == nil && info.Size() == 0) {
		return nil
	}
	conn, err := Connect(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if err := conn.Exec(`PRAGMA journal_mode = WAL`); err != nil { // opens the log
		return err
	}
	if err := conn.BusyTimeout(readerTimeout); err != nil {
		return err
	}

	before := -1 // the log's length at the last try
	for range emptyTries {
		// A passive checkpoint does the bulk of the copying, and blocks nobody.
		frames, copied, err := conn.WALCheckpoint("main", sqlite3.CHECKPOINT_PASSIVE)
		// A reader that has stayed since the last try is not worth holding writers up for.
		readersMovedOn := copied == frames || (before >= 0 && copied >= before)
		if err == nil && readersMovedOn {
			_, _, err = conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
			if err == nil {
				return nil
			}
		}
		if err != nil && !errors.Is(err, sqlite3.BUSY) {
			return fmt.Errorf("checkpoint: %w", err)
		}
		before = frames
		time.Sleep(emptyRetryDelay)
	}
	return cutOldFrames(conn, path+"-wal")
}

// cutOldFrames shortens the log to the frames in use. A log that has been
// checkpointed is written again from its start, and keeps older frames at its end.
func cutOldFrames(conn *sqlite3.Conn, path string) (err error) {
	if err := conn.BusyTimeout(time.Second); err != nil {
		return err
	}
	lock, err := conn.BeginImmediate() // nobody may append meanwhile
	if errors.Is(err, sqlite3.BUSY) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Rollback()) }()

	wal, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, wal.Close()) }()
	info, err := wal.Stat()
	if err != nil {
		return err
	}
	used, err := usedLength(wal, info.Size())
	if err != nil || used >= info.Size() {
		return err
	}
	return wal.Truncate(used)
}

// usedLength is where the frames end that carry the salt of the log's header.
// See https://sqlite.org/fileformat2.html#wal_file_format.
func usedLength(wal io.ReaderAt, size int64) (int64, error) {
	var header [32]byte
	var frame [24]byte
	if size < int64(len(header)) {
		return size, nil
	}
	if _, err := wal.ReadAt(header[:], 0); err != nil {
		return 0, err
	}
	frameSize := int64(len(frame)) + int64(binary.BigEndian.Uint32(header[8:]))
	start := func(i int) int64 { return int64(len(header)) + int64(i)*frameSize }

	var failure error
	used := sort.Search(int((size-start(0))/frameSize), func(i int) bool {
		_, err := wal.ReadAt(frame[:], start(i))
		failure = errors.Join(failure, err)
		return !bytes.Equal(frame[8:16], header[16:24])
	})
	return start(used), failure
}
