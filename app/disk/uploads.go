package disk

import (
	"fmt"
	"path/filepath"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"
)

// SyncUploads makes files that were uploaded for a record survive a power cut.
// Call it before the commit that names them. S3 has kept them once it has answered.
func SyncUploads(app core.App, record *core.Record, files []*filesystem.File) error {
	if len(files) == 0 || app.Settings().S3.Enabled {
		return nil
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name, file.Name+".attrs")
	}
	folder := filepath.Join(core.LocalStorageDirName, record.BaseFilesPath())
	if err := SyncFiles(app.DataDir(), folder, names...); err != nil {
		return fmt.Errorf("sync the attached files: %w", err)
	}
	return nil
}
