package reply

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/disk"
)

// MarkerFile lies beside the journal, and must be left out of backups.
const MarkerFile = "run.marker"

// markerFormat has a fixed length, so that the file is overwritten in place.
const markerFormat = "%s %20d %20d\n"

// marker is a file that repeats the database's chat.RunMarker, and so tells a restart from a restore.
// A replica on another machine finds no file, an older database finds a higher count in it, and a
// copy of the whole folder finds that the file is not the one that was written.
type marker struct {
	path   string
	runner *Runner

	mu      sync.Mutex
	checked bool
	writes  int64
}

// check notes in the database that it was restored, if it was. It must succeed before any call is started.
func (m *marker) check() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.checked {
		return nil
	}
	stored, err := m.runner.chats.RunMarker()
	if err != nil {
		return err
	}
	if !m.matches(stored) {
		if err := m.renew(); err != nil {
			return fmt.Errorf("note that the database may have been restored: %w", err)
		}
	}
	m.checked = true
	return nil
}

// matches allows for a file that lags behind, since only the database is synced for each call.
func (m *marker) matches(stored chat.RunMarker) bool {
	content, readErr := os.ReadFile(m.path)
	info, statErr := os.Stat(m.path)
	if readErr != nil || statErr != nil {
		return false
	}
	var found chat.RunMarker
	var fileID uint64
	_, err := fmt.Sscan(string(content), &found.Token, &found.Writes, &fileID)
	return err == nil && found.Token == stored.Token && found.Writes <= stored.Writes && fileID == disk.FileID(info)
}

func (m *marker) renew() error {
	token := rand.Text()
	if err := m.runner.chats.NoteRestore(token); err != nil {
		return err
	}
	if err := m.runner.syncDatabase(); err != nil {
		return err
	}
	if err := m.write(chat.RunMarker{Token: token}); err != nil {
		return err
	}
	return disk.SyncFiles(filepath.Dir(m.path), "", filepath.Base(m.path))
}

// advance repeats a marker that the database has synced.
func (m *marker) advance(to chat.RunMarker) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if to.Writes <= m.writes { // another task's later one came first
		return nil
	}
	if err := m.write(to); err != nil {
		return fmt.Errorf("write the run marker: %w", err)
	}
	m.writes = to.Writes
	return nil
}

func (m *marker) write(content chat.RunMarker) error {
	file, err := os.OpenFile(m.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = fmt.Fprintf(file, markerFormat, content.Token, content.Writes, disk.FileID(info))
	}
	return errors.Join(err, file.Close())
}
