package backup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chatkeep/chatkeep/app/disk"
)

// HasData reports whether a folder has a database, or will have one after Recover.
func HasData(dir string) bool {
	return exists(filepath.Join(dir, dataFile)) || len(inTemporaryFolder(dir, movedOutPrefix)) > 0
}

// Recover finishes a restore that is ready, and removes what is left of any other, and of
// backups. It must run before the databases are opened, and may itself be cut short at any point.
func Recover(dir string) error {
	if err := undoPocketBaseRestore(dir); err != nil {
		return fmt.Errorf("put back the data that an interrupted restore had moved away: %w", err)
	}
	if exists(readyMarker(dir)) {
		if err := finishRestore(dir); err != nil {
			return fmt.Errorf("finish the restore of a backup: %w", err)
		}
	}
	// Leftovers only take room, which is no reason not to start.
	if err := errors.Join(discardStaged(dir), removeUnfinishedBackups(dir)); err != nil {
		fmt.Fprintln(os.Stderr, "Could not remove what a backup or a restore has left behind:", err)
	}
	return nil
}

func finishRestore(dir string) error {
	files := filepath.Join(dir, storage)
	if _, err := os.Stat(staged(files)); err != nil {
		return fmt.Errorf("its attached files are not there; is the disk of %s mounted? %w", files, err)
	}
	if err := moveIn(files); err != nil {
		return err
	}
	if err := moveIn(dir); err != nil {
		return err
	}
	return removeMarker(dir)
}

// moveIn puts each entry that is still staged in the place of the folder's own.
func moveIn(folder string) error {
	entries, err := os.ReadDir(staged(folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		target := filepath.Join(folder, entry.Name())
		if err := clearTarget(target, entry); err != nil {
			return err
		}
		// The removals must reach the disk first, since nothing repeats them after the rename.
		if err := disk.SyncFolder(folder); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(staged(folder), entry.Name()), target); err != nil {
			return err
		}
	}
	return errors.Join(disk.SyncFolder(folder), disk.SyncFolder(staged(folder)))
}

// clearTarget removes what must not remain when an entry is renamed to target.
func clearTarget(target string, entry os.DirEntry) error {
	if entry.Name() != dataFile && entry.Name() != logFile {
		return os.RemoveAll(target)
	}
	// SQLite would apply the old database's log to the new one. The rename replaces the database itself.
	return errors.Join(os.RemoveAll(target+"-wal"), os.RemoveAll(target+"-shm"), os.RemoveAll(target+"-journal"))
}

func removeMarker(dir string) error {
	if !exists(readyMarker(dir)) {
		return nil
	}
	if err := os.Remove(readyMarker(dir)); err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Join(dir, stagingFolder))
}

// discardStaged removes the marker first, so that it never stands for half of a backup.
func discardStaged(dir string) error {
	if err := removeMarker(dir); err != nil {
		return err
	}
	return errors.Join(
		os.RemoveAll(filepath.Join(dir, storage, stagingFolder)),
		os.RemoveAll(filepath.Join(dir, stagingFolder)),
	)
}
