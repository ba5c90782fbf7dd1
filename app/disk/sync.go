// Package disk keeps files private to the server's user, and safe from a power cut.
package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// SyncFiles makes the named files in root/folder survive a power cut, and with
// them the entries that lead there from root. A missing file is skipped.
func SyncFiles(root, folder string, names ...string) error {
	for _, name := range names {
		err := syncPath(filepath.Join(root, folder, name), os.O_RDWR)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for {
		err := SyncFolder(filepath.Join(root, folder))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return nil
		}
		folder = parent
	}
}

// syncPath uses File.Sync, which on macOS is F_FULLFSYNC.
func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
