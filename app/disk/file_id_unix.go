//go:build unix

package disk

import (
	"io/fs"
	"syscall"
)

// FileID is a number that a file keeps when it is written or renamed, and that a copy seldom has.
func FileID(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
