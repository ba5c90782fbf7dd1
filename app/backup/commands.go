package backup

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	commandLockFile = "commands.lock"
	commandTimeout  = 10 * time.Minute
)

// CommandLock keeps a restore from replacing the database under a command, such as a long import.
// It must stay reachable, or its file would be closed as garbage.
type CommandLock struct{ file *flock.Flock }

// Share holds restores off until this process ends. Any number of commands can do so at once.
func (l *CommandLock) Share(dir string) error {
	l.file = flock.New(filepath.Join(dir, commandLockFile))
	if err := l.file.RLock(); err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	return nil
}

// awaitCommands returns once no command has the data open. The caller keeps new ones from starting.
func awaitCommands(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(dir, commandLockFile))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("wait for a command that is using the data folder: %w", err)
	}
	return nil
}
