// Package backup makes and restores backups of the data folder, in PocketBase's format,
// so that neither a crash nor a delete at any moment leaves half of one.
package backup

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/extract"
)

const (
	dataFile = "data.db"
	logFile  = "auxiliary.db"
	storage  = core.LocalStorageDirName
)

// fileTables are the tables whose rows belong to a chat and name files.
var fileTables = []string{"messages", "tool_calls"}

// folderOf is the folder in storage that has a folder for each of a table's rows with files.
func folderOf(table string) string { return table + "_collection" }

// namedFolders are those in storage whose files are copied by the names that the database has.
var namedFolders = []string{folderOf("messages"), folderOf("tool_calls"), documents}

// ownFiles describe the server on this machine rather than its data.
var ownFiles = []string{
	stagingFolder, commandLockFile, runningFile, failedFile, succeededFile, restoreFailedFile,
	core.LocalNotifyDirName, "lost+found", disk.TempFolder, extract.CacheFolder,
}

// isLeftOut reports whether backups and restores pass over an entry of the data folder.
// That includes the databases' side files, and damaged ones that were set aside.
func isLeftOut(name string, exclude []string) bool {
	for _, database := range []string{dataFile, logFile, "journal.db"} {
		if strings.HasPrefix(name, database) {
			return true
		}
	}
	return slices.Contains(exclude, name) || slices.Contains(ownFiles, name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// writeFile creates a file with what fill writes, and waits for the disk.
func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := fill(file); err != nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(file.Sync(), file.Close())
}

// writeText is writeFile for a short text, whose name is on the disk too once it returns.
func writeText(path, text string) error {
	err := writeFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return err
	}
	return disk.SyncFolder(filepath.Dir(path))
}

// contextReader is a reader that stops with its context, so that a shutdown need not wait for a large file.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
