// Package sqlite opens PocketBase's databases on the ncruces driver.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	ncruces "github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/pocketbase/dbx"
)

// safety holds for every connection: deleted rows are overwritten with zeros, and
// a sync on macOS reaches the disk itself rather than its cache.
const safety = `
	PRAGMA secure_delete = ON;
	PRAGMA fullfsync = ON;`

// A checkpoint keeps the writer waiting for the disk, so they are rarer than by default.
const pragmas = safety + `
	PRAGMA busy_timeout = 10000;
	PRAGMA journal_mode = WAL;
	PRAGMA journal_size_limit = 67108864;
	PRAGMA wal_autocheckpoint = 4000;
	PRAGMA foreign_keys = ON;
	PRAGMA temp_store = MEMORY;`

// Open opens the database at path. With sync, every commit waits for the disk.
// Each connection has a page cache of its own, so that is kept small.
func Open(path string, sync bool) (*dbx.DB, error) {
	return openWith(path, `PRAGMA cache_size = -4000;`+Synchronous(sync))
}

// OpenLog opens PocketBase's log, which is written in batches and seldom read.
func OpenLog(path string) (*dbx.DB, error) {
	return openWith(path, `PRAGMA cache_size = -250;`+Synchronous(false))
}

// Synchronous is the statement that says whether a connection's commits wait for the disk.
func Synchronous(sync bool) string {
	if sync {
		return `PRAGMA synchronous = FULL`
	}
	return `PRAGMA synchronous = NORMAL`
}

func openWith(path, ownPragmas string) (*dbx.DB, error) {
	// A transaction that read before it locked would fail at once if a command wrote meanwhile.
	inner, err := new(ncruces.SQLite).OpenConnector(address(path) + "&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	return dbx.NewFromDB(sql.OpenDB(&connector{inner: inner, pragmas: pragmas + ownPragmas}), "sqlite3"), nil
}

// Connect opens a single connection, for work that PocketBase has no part in.
func Connect(path string, flags sqlite3.OpenFlag) (*sqlite3.Conn, error) {
	conn, err := sqlite3.OpenFlags(address(path), flags|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(`PRAGMA busy_timeout = 1000;` + safety); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func address(path string) string {
	uri := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "vfs=" + vfsName}
	return uri.String()
}

// connector is also its own driver, which is how ShareCommits finds it.
type connector struct {
	inner   driver.Connector
	pragmas string
	writer  atomic.Pointer[writer]
}

func (c *connector) Driver() driver.Driver { return c }

func (c *connector) Open(string) (driver.Conn, error) { return c.Connect(context.Background()) }

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	if w := c.writer.Load(); w != nil {
		return newHandle(w), nil
	}
	opened, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (c *connector) open(ctx context.Context) (*conn, error) {
	opened, err := c.inner.Connect(ctx)
	if err != nil {
		return nil, err
	}
	inner := opened.(innerConn)
	raw := inner.Raw()
	err = errors.Join(raw.Exec(c.pragmas), fts5.Register(raw), registerLike(raw), registerPasses(raw))
	if err != nil {
		return nil, errors.Join(err, inner.Close())
	}
	return &conn{innerConn: inner, idle: map[string]*stmt{}}, nil
}

// Sync makes everything committed so far survive a power cut. A commit is either
// still in the write-ahead log, or was synced by the checkpoint that took it out.
// SQLite holds no lock on that file, so opening it here disturbs nothing.
func Sync(path string) error {
	wal, err := os.OpenFile(path+"-wal", os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(wal.Sync(), wal.Close())
}
