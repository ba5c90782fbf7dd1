package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/disk"
)

// A restore unpacks and checks the backup beside the data, which it leaves untouched, and then
// writes a marker. From then on it is certain: Recover swaps the files before anything opens them.
//
//	.restore/new/          the backup, but for its storage/
//	storage/.restore/new/  its storage/, since a file cannot be renamed onto another disk
//	.restore/ready         the marker
const stagingFolder = ".restore"

func staged(folder string) string { return filepath.Join(folder, stagingFolder, "new") }

func readyMarker(dir string) string { return filepath.Join(dir, stagingFolder, "ready") }

// PrepareRestore makes the named backup the data of the next process that opens the folder,
// but for the excluded entries. If it fails, the data is unchanged and the Report says why,
// since PocketBase has told the admin by then that the restore has begun.
func PrepareRestore(ctx context.Context, app core.App, name string, exclude []string) error {
	note := filepath.Join(app.DataDir(), restoreFailedFile)
	if err := disk.IgnoreMissing(os.Remove(note)); err != nil {
		return fmt.Errorf("forget an earlier restore's failure: %w", err)
	}
	if err := prepareRestore(ctx, app, name, exclude); err != nil {
		return errors.Join(err, writeText(note, fmt.Sprintf("%.200s: %.500s", name, err)))
	}
	return nil
}

func prepareRestore(ctx context.Context, app core.App, name string, exclude []string) error {
	if runtime.GOOS == "windows" {
		return errors.New("a restore in place is not supported on Windows; unzip the backup into an empty folder")
	}
	dir := app.DataDir()
	if err := discardStaged(dir); err != nil {
		return fmt.Errorf("remove an earlier restore's files: %w", err)
	}
	if err := stage(ctx, app, name, exclude); err != nil {
		return errors.Join(err, discardStaged(dir))
	}
	return nil
}

func stage(ctx context.Context, app core.App, name string, exclude []string) error {
	dir := app.DataDir()
	folders := []string{staged(dir)}
	for _, name := range namedFolders { // they are replaced even if the backup has none
		folders = append(folders, filepath.Join(staged(filepath.Join(dir, storage)), name))
	}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return fmt.Errorf("make room for the backup: %w", err)
		}
	}
	path := filepath.Join(dir, core.LocalBackupsDirName, filepath.Base(name))
	if app.Settings().Backups.S3.Enabled {
		path = filepath.Join(dir, stagingFolder, "download.zip")
		if err := download(ctx, app, name, path); err != nil {
			return fmt.Errorf("download the backup: %w", err)
		}
	}
	if err := unpack(ctx, path, dir, exclude); err != nil {
		return fmt.Errorf("unpack the backup: %w", err)
	}
	if err := checkData(ctx, staged(dir), app.EncryptionEnv()); err != nil {
		return fmt.Errorf("check the backup: %w", err)
	}
	if err := syncStaged(dir); err != nil {
		return fmt.Errorf("sync the unpacked backup: %w", err)
	}
	if err := awaitCommands(ctx, dir); err != nil {
		return err
	}
	return writeText(readyMarker(dir), "")
}

func download(ctx context.Context, app core.App, name, to string) error {
	bucket, err := app.NewBackupsFilesystem()
	if err != nil {
		return err
	}
	defer bucket.Close()
	bucket.SetContext(ctx)
	object, err := bucket.GetReader(name)
	if err != nil {
		return err
	}
	defer object.Close()
	return save(ctx, object, to)
}

func unpack(ctx context.Context, path, dir string, exclude []string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("%q lies outside the data folder", file.Name)
		}
		to := destination(dir, filepath.Clean(file.Name), exclude)
		if to == "" || !file.Mode().IsRegular() {
			continue
		}
		if err := unpackFile(ctx, file, to); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

// destination returns where a file of the backup is staged, or "" if it is not restored.
func destination(dir, name string, exclude []string) string {
	top, rest, _ := strings.Cut(name, "/")
	switch top {
	case dataFile, dataFile + "-wal", logFile, logFile + "-wal": // a zip made by hand may have the logs
	case storage:
		inner, _, _ := strings.Cut(rest, "/")
		if inner == "" || isLeftOut(inner, nil) {
			return ""
		}
		return filepath.Join(staged(filepath.Join(dir, storage)), rest)
	default:
		if isLeftOut(top, exclude) {
			return ""
		}
	}
	return filepath.Join(staged(dir), name)
}

func unpackFile(ctx context.Context, file *zip.File, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return save(ctx, content, to)
}

func save(ctx context.Context, content io.Reader, to string) error {
	return writeFile(to, func(w io.Writer) error {
		_, err := io.Copy(w, contextReader{ctx, content})
		return err
	})
}

// syncStaged syncs what save has not: the folders, and the databases, which the check has migrated.
func syncStaged(dir string) error {
	for _, folder := range []string{filepath.Join(dir, storage), dir} {
		err := filepath.WalkDir(staged(folder), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			return disk.SyncFolder(path)
		})
		if err != nil {
			return err
		}
		if err := disk.SyncFiles(folder, staged("."), dataFile, logFile); err != nil {
			return err
		}
	}
	return nil
}
