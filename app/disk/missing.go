package disk

import (
	"errors"
	"io/fs"
)

// IgnoreMissing returns nil for the error of a file that does not exist.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
