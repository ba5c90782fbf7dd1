// Package webui reads the data folder of an Open WebUI: webui.db and the uploads beside it.
//
// It knows the schemas from 0.4 on, and tells them apart by their tables and columns. It works
// on a copy of the database, and trusts neither that nor the paths in it.
package webui

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	databaseName = "webui.db"
	uploadsName  = "uploads"
)

// Source is an Open WebUI's data as it was when it was opened. It is for one goroutine at a time.
type Source struct {
	// Notes say what the data may lack because of how it was given.
	Notes []string

	conn *sqlite3.Conn
	// columns has the ordinary tables, and their stored columns.
	columns map[string][]string
	// uploads is nil if there is no such folder.
	uploads fs.FS
	// scratch is the folder that holds the copy.
	scratch string
	closers []io.Closer
}

// Location says where an Open WebUI's data is.
type Location struct {
	// Path names webui.db, the folder that holds it, or a zip of that folder.
	Path string
	// Uploads names the folder of uploads, if it is not the one beside webui.db.
	Uploads string
	// Sent means that the file was taken from its folder, so nothing beside it belongs to it.
	Sent bool
}

// Open copies the database into a new folder under scratch. If the data is not an Open WebUI's,
// or cannot be read, the error is a problem.InvalidError.
func Open(ctx context.Context, at Location, scratch string) (*Source, error) {
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, fmt.Errorf("make the temporary folder: %w", err)
	}
	folder, err := os.MkdirTemp(scratch, "move-in-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	s := &Source{scratch: folder}
	err = s.take(ctx, at)
	if err == nil {
		err = s.connect(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	if s.uploads == nil {
		s.Notes = append(s.Notes, "no uploads folder came with the database, so a document arrives as the text "+
			"that Open WebUI took from it, and a picture only by name")
	}
	return s, nil
}

// Close deletes the copy.
func (s *Source) Close() {
	for _, closer := range slices.Backward(s.closers) {
		_ = closer.Close() // nothing was written that is still needed
	}
	_ = os.RemoveAll(s.scratch) // the next start clears what is left
}

func (s *Source) copyPath() string { return filepath.Join(s.scratch, databaseName) }

// take copies the database, and finds the uploads.
func (s *Source) take(ctx context.Context, at Location) error {
	name := at.Path
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, databaseName)
	}
	info, err := os.Stat(name)
	if err != nil {
		return refusal("%v", err)
	}
	if !info.Mode().IsRegular() {
		return refusal("%s is not a file", name)
	}
	start, err := readStart(name, databaseHeaderSize)
	switch {
	case err != nil:
		return refusal("%v", err)
	case strings.HasPrefix(start, "PK"):
		err = s.takeZip(ctx, name, info.Size())
	case !strings.HasPrefix(start, databaseMagic):
		return errNoDatabase
	case at.Sent:
		err = s.takeDatabase(ctx, os.DirFS(filepath.Dir(name)), filepath.Base(name))
	default:
		err = s.takeFolder(ctx, name)
	}
	if err != nil || at.Uploads == "" {
		return err
	}
	return s.openUploads(at.Uploads)
}

var errNoDatabase = refusal("this is neither a SQLite database nor a zip. Give the webui.db of Open WebUI's data " +
	"folder, or a zip of that folder. An encrypted database or one in PostgreSQL cannot be read")

func (s *Source) takeFolder(ctx context.Context, database string) error {
	if err := copyLive(ctx, database, s.copyPath()); err != nil {
		return err
	}
	uploads := filepath.Join(filepath.Dir(database), uploadsName)
	info, err := os.Lstat(uploads)
	switch {
	case err != nil:
		return nil //nolint:nilerr // there may be none, and the report says so
	case info.IsDir():
		return s.openUploads(uploads)
	default:
		// A link that came with the data could lead to any folder of this machine.
		s.Notes = append(s.Notes, "uploads is a link, which was not followed; name its target with --uploads")
		return nil
	}
}

// openUploads opens the folder as a root, which no name and no link can lead out of.
func (s *Source) openUploads(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return refusal("the uploads cannot be read: %v", err)
	}
	s.uploads, s.closers = root.FS(), append(s.closers, root)
	return nil
}

func (s *Source) takeZip(ctx context.Context, name string, size int64) error {
	file, err := os.Open(name)
	if err != nil {
		return refusal("%v", err)
	}
	s.closers = append(s.closers, file)
	archive, err := importer.OpenZip(io.NewSectionReader(file, 0, size))
	if err != nil {
		return err
	}
	database, err := findDatabase(archive)
	if err != nil {
		return err
	}
	uploads := path.Join(path.Dir(database), uploadsName)
	if info, err := fs.Stat(archive, uploads); err == nil && info.IsDir() {
		s.uploads, _ = fs.Sub(archive, uploads) // the path has just been found valid
	}
	return s.takeDatabase(ctx, archive, database)
}

// findDatabase returns the path of the zip's outermost webui.db.
func findDatabase(archive *zip.Reader) (string, error) {
	var found []string
	for _, file := range archive.File {
		if name := path.Clean(strings.ReplaceAll(file.Name, `\`, "/")); path.Base(name) == databaseName {
			found = append(found, name)
		}
	}
	byDepth := func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }
	slices.SortFunc(found, byDepth)
	switch {
	case len(found) == 0:
		return "", refusal("the zip holds no webui.db. Zip Open WebUI's data folder, or its webui.db and uploads")
	case len(found) > 1 && byDepth(found[0], found[1]) == 0:
		return "", refusal("the zip holds both %.200q and %.200q; leave one of them out", found[0], found[1])
	default:
		return found[0], nil
	}
}

// takeDatabase copies a database that nobody writes to, with its write-ahead log if that came along.
func (s *Source) takeDatabase(ctx context.Context, from fs.FS, name string) error {
	if info, err := fs.Stat(from, name); err == nil && info.Size() > importer.MaxFileBytes {
		return importer.ErrTooLarge
	}
	if info, err := fs.Stat(from, name+journalSuffix); err == nil && info.Size() > 0 {
		return errUnfinishedWrite
	}
	if err := copyFile(ctx, from, name, s.copyPath()); err != nil {
		return err
	}
	info, err := fs.Stat(from, name+walSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if start, _ := readStart(s.copyPath(), databaseHeaderSize); usesWAL(start) {
			s.Notes = append(s.Notes, "webui.db came without webui.db-wal. If Open WebUI was running when it "+
				"was copied, the latest changes are in that file, and are missing here")
		}
		return nil
	case err == nil && info.Size() > importer.MaxFileBytes:
		return importer.ErrTooLarge
	default:
		return copyFile(ctx, from, name+walSuffix, s.copyPath()+walSuffix)
	}
}

// refusal is a fault of the data as a whole.
func refusal(format string, args ...any) error { return problem.Invalid("file", format, args...) }
