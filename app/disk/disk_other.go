//go:build !unix

package disk

// CreatePrivately does nothing on Windows, where a file inherits its folder's access list.
func CreatePrivately() {}

// MakePrivate does nothing on Windows, which has no modes.
func MakePrivate(string, ...string) error { return nil }

// SyncFolder does nothing on Windows, where syncing a file also saves its entry.
func SyncFolder(string) error { return nil }
