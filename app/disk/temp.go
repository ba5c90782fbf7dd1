package disk

import (
	"fmt"
	"os"
	"path/filepath"
)

// TempFolder is the entry of the data folder that stands in for the system's temporary folder.
const TempFolder = "uploads_temp"

// EnsureTempFolder gives large uploads a place to wait in, also in a container whose /tmp is missing
// or read-only. Only the server that holds the data folder's lock may call it.
func EnsureTempFolder(dataDir string) error {
	own, err := filepath.Abs(filepath.Join(dataDir, TempFolder))
	if err != nil {
		return err
	}
	if err := os.RemoveAll(own); err != nil {
		return fmt.Errorf("delete the last server's temporary files: %w", err)
	}
	probe, err := os.MkdirTemp("", "chatkeep-")
	if err == nil {
		return os.Remove(probe)
	}
	if err := os.Mkdir(own, 0o700); err != nil {
		return fmt.Errorf("make a temporary folder: %w", err)
	}
	return os.Setenv("TMPDIR", own)
}
