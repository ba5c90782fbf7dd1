package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/inflector"

	"github.com/chatkeep/chatkeep/app/disk"
)

// unfinishedZip is a local backup's name until it is whole. PocketBase
// neither lists nor serves a file with this ending.
const unfinishedZip = ".unfinished.attrs"

// Create makes a backup, where the settings say, without the named entries of the
// data folder. It never takes the database's writer. An empty name is made up.
func Create(ctx context.Context, app core.App, name string, exclude []string) error {
	if name == "" {
		now := time.Now().UTC().Format("20060102150405")
		name = fmt.Sprintf("pb_backup_%.50s_%s.zip", inflector.Snakecase(app.Settings().Meta.AppName), now)
	}
	work, err := newWorkFolder(app)
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	pack := func(w io.Writer) error { return writeArchive(ctx, app, w, work, exclude) }
	if app.Settings().Backups.S3.Enabled {
		return storeOnS3(ctx, app, name, filepath.Join(work, "backup.zip"), pack)
	}
	return storeLocally(filepath.Join(app.DataDir(), core.LocalBackupsDirName), name, pack)
}

// newWorkFolder makes a folder that the next start deletes, should the caller not get to it.
func newWorkFolder(app core.App) (string, error) {
	parent := filepath.Join(app.DataDir(), core.LocalTempDirName)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", fmt.Errorf("make a temporary folder: %w", err)
	}
	return os.MkdirTemp(parent, "backup-")
}

// storeLocally writes in the backups' own folder, since that may be on another disk.
func storeLocally(folder, name string, pack func(io.Writer) error) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return fmt.Errorf("make the folder for backups: %w", err)
	}
	unfinished := filepath.Join(folder, unfinishedZip)
	defer os.Remove(unfinished)
	if err := writeFile(unfinished, pack); err != nil {
		return err
	}
	if err := os.Rename(unfinished, filepath.Join(folder, filepath.Base(name))); err != nil {
		return err
	}
	return disk.SyncFolder(folder)
}

// storeOnS3 relies on S3 to show an object only once it is whole.
func storeOnS3(ctx context.Context, app core.App, name, path string, pack func(io.Writer) error) error {
	if err := writeFile(path, pack); err != nil {
		return err
	}
	file, err := filesystem.NewFileFromPath(path)
	if err != nil {
		return err
	}
	file.OriginalName = name
	bucket, err := app.NewBackupsFilesystem()
	if err != nil {
		return fmt.Errorf("connect to S3: %w", err)
	}
	defer bucket.Close()
	bucket.SetContext(ctx)
	if err := bucket.UploadFile(file, name); err != nil {
		return fmt.Errorf("upload to S3: %w", err)
	}
	return nil
}

// removeUnfinishedBackups deletes what a crash has left of a backup, or of an upload of one.
func removeUnfinishedBackups(dir string) error {
	folder := filepath.Join(dir, core.LocalBackupsDirName)
	entries, _ := os.ReadDir(folder) // the next backup reports a folder that cannot be read
	var failures []error
	for _, entry := range entries {
		// This is how PocketBase names a file that it is still writing.
		partial, _ := filepath.Match("*.zip.*.tmp", entry.Name())
		if partial || entry.Name() == unfinishedZip {
			failures = append(failures, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	return errors.Join(failures...)
}
