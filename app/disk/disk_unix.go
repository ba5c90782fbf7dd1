//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// others are the permissions of everyone but a file's owner.
const others = 0o077

// CreatePrivately closes whatever this process creates to other users. PocketBase
// and SQLite choose their own modes, so only the umask reaches all of their files.
func CreatePrivately() { syscall.Umask(others) }

// MakePrivate closes an existing folder to other users, and the named entries with
// all that they hold. Other entries may be someone else's business, and are left alone.
func MakePrivate(folder string, names ...string) error {
	info, err := os.Stat(folder)
	if err != nil {
		return IgnoreMissing(err)
	}
	if info.Mode()&fs.ModeSticky == 0 { // a sticky folder, such as /tmp, is meant to be shared
		err = restrict(folder, info)
	}
	for _, name := range names {
		err = errors.Join(err, restrictTree(filepath.Join(folder, name), os.Stat))
	}
	return err
}

// restrictTree does a folder after its contents. So it need not look into the
// private folders that it finds, and a start does not visit every attachment.
func restrictTree(path string, stat func(string) (fs.FileInfo, error)) error {
	info, err := stat(path)
	if err != nil {
		return IgnoreMissing(err)
	}
	if info.Mode()&fs.ModeSymlink != 0 || info.Mode()&others == 0 {
		return nil
	}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		if err != nil {
			return IgnoreMissing(err)
		}
		for _, entry := range entries {
			if err := restrictTree(filepath.Join(path, entry.Name()), os.Lstat); err != nil {
				return err
			}
		}
	}
	return restrict(path, info)
}

func restrict(path string, info fs.FileInfo) error {
	if info.Mode()&others == 0 {
		return nil
	}
	return IgnoreMissing(os.Chmod(path, info.Mode()&^others))
}

// SyncFolder makes a folder's list of entries survive a power cut.
func SyncFolder(path string) error {
	err := syncPath(path, os.O_RDONLY)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) { // not every file system can
		return nil
	}
	return err
}
