package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/disk"
)

// archive is a backup that is being written. Names in it are relative to dir, with slashes.
type archive struct {
	ctx context.Context
	zip *zip.Writer
	dir string
}

// writeArchive writes the zip to w, and keeps its copies of the databases in the folder work.
func writeArchive(ctx context.Context, app core.App, w io.Writer, work string, exclude []string) error {
	a := archive{ctx, zip.NewWriter(w), app.DataDir()}
	// One compressor serves all files, since making one costs more than a small file does.
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	a.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})

	if err := a.addChats(app, work); err != nil {
		return err
	}
	log := filepath.Join(work, logFile)
	if err := copyDatabase(ctx, app.AuxConcurrentDB(), log); err != nil {
		return fmt.Errorf("copy %s: %w", logFile, err)
	}
	if err := a.addPath(logFile, log); err != nil {
		return err
	}
	if err := a.addFolder(".", func(name string) bool { return isLeftOut(name, exclude) }); err != nil {
		return fmt.Errorf("copy the data folder: %w", err)
	}
	return a.zip.Close()
}

// addChats adds the main database, and the attached files that it names.
func (a archive) addChats(app core.App, work string) error {
	if root := filepath.Join(a.dir, storage); exists(root) {
		if _, err := os.Stat(root); err != nil {
			return fmt.Errorf("follow the link to the attached files: %w", err)
		}
	}
	snapshot, err := takeSnapshot(a.ctx, app, filepath.Join(work, "snapshot.db"))
	if err != nil {
		return fmt.Errorf("copy %s: %w", dataFile, err)
	}
	defer snapshot.remove()
	if err := a.addAttachments(app, snapshot); err != nil {
		return fmt.Errorf("copy the attached files: %w", err)
	}
	if err := a.addDocuments(app, snapshot); err != nil {
		return fmt.Errorf("copy the documents: %w", err)
	}
	clean := filepath.Join(work, dataFile)
	if err := snapshot.saveWithoutDeleted(a.ctx, clean); err != nil {
		return fmt.Errorf("take deleted chats out of the copy of %s: %w", dataFile, err)
	}
	snapshot.remove() // now, to make room for the zip
	return a.addPath(dataFile, clean)
}

// addFolder adds what is in a folder, following links. It passes over what vanishes meanwhile.
func (a archive) addFolder(folder string, leftOut func(name string) bool) error {
	entries, err := os.ReadDir(filepath.Join(a.dir, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		addedWithChats := folder == storage && slices.Contains(namedFolders, entry.Name())
		serverFileInStorage := folder == storage && isLeftOut(entry.Name(), nil)
		if leftOut(name) || addedWithChats || serverFileInStorage {
			continue
		}
		if err := a.addEntry(name, leftOut); disk.IgnoreMissing(err) != nil {
			return err
		}
	}
	return nil
}

func (a archive) addEntry(name string, leftOut func(name string) bool) error {
	source := filepath.Join(a.dir, name)
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return a.addFolder(name, leftOut)
	case info.Mode()&os.ModeSocket != 0:
		return nil
	default:
		return a.addPath(name, source)
	}
}

func (a archive) addPath(name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return a.add(name, file)
}

func (a archive) add(name string, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(0o600)
	w, err := a.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, contextReader{a.ctx, file})
	return err
}
