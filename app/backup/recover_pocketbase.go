package backup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/disk"
)

// Release 1 restored as PocketBase does. That unpacks the backup into one temporary folder, moves the data
// into another, entry by entry, and then moves the backup in. The next bootstrap deletes both folders.
const (
	unpackedPrefix = "pb_restore_"
	movedOutPrefix = "old_pb_data_"
)

// undoPocketBaseRestore puts the old data back if such a restore was cut short between its moves.
func undoPocketBaseRestore(dir string) error {
	stillToMoveIn := slices.ContainsFunc(inTemporaryFolder(dir, unpackedPrefix), hasEntries)
	if !stillToMoveIn && exists(filepath.Join(dir, dataFile)) {
		return nil
	}
	for _, movedOut := range inTemporaryFolder(dir, movedOutPrefix) {
		if err := moveBack(movedOut, dir); err != nil {
			return err
		}
	}
	return nil
}

func moveBack(from, dir string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == dataFile {
			continue
		}
		target := filepath.Join(dir, entry.Name())
		if err := os.RemoveAll(target); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(from, entry.Name()), target); err != nil {
			return err
		}
	}
	// The database comes last, since its presence can be the sign that nothing is left to do.
	if err := os.Rename(filepath.Join(from, dataFile), filepath.Join(dir, dataFile)); disk.IgnoreMissing(err) != nil {
		return err
	}
	return disk.SyncFolder(dir)
}

// inTemporaryFolder lists the folders in PocketBase's temporary one whose names begin with prefix.
func inTemporaryFolder(dir, prefix string) (folders []string) {
	temporary := filepath.Join(dir, core.LocalTempDirName)
	entries, _ := os.ReadDir(temporary) // usually there is no such folder
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			folders = append(folders, filepath.Join(temporary, entry.Name()))
		}
	}
	return folders
}

func hasEntries(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return len(entries) > 0
}
