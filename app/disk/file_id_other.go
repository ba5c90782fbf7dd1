//go:build !unix

package disk

import "io/fs"

// FileID is the same for every file on Windows.
func FileID(fs.FileInfo) uint64 { return 0 }
