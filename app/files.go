package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

const (
	databaseFile   = "data.db"
	auxiliaryFile  = "auxiliary.db"
	journalFile    = "journal.db"
	lockFile       = "chatkeep.lock"
	backupLockFile = "backup.lock"
	damagedSuffix  = ".damaged"
)

// LiveFiles are the files in the data folder that belong to the running server
// rather than to its data. A backup or a restore leaves them alone.
func LiveFiles() []string {
	return slices.Concat(
		[]string{lockFile, backupLockFile, reply.MarkerFile, chat.UploadLockFile},
		sqlite.Files(journalFile),
		sqlite.Files(journalFile+damagedSuffix),
		sqlite.Files(auxiliaryFile+damagedSuffix),
	)
}

func (a *App) path(name string) string { return filepath.Join(a.DataDir(), name) }

// ownEntry matches what Chatkeep and PocketBase keep in the data folder, which may hold other things too.
var ownEntry = regexp.MustCompile(
	`^((data|auxiliary|journal)\.db.*|(chatkeep|commands|uploads)\.lock|backup\.(lock|running|succeeded|failed)|` +
		`restore\.failed|run\.marker|storage|backups|extract_cache|uploads_temp|\.notify|\.autocert_cache)$`)

// MakePrivate closes the data folder to other users, if an earlier release, a
// copy or an unpacked backup has left it open.
func (a *App) MakePrivate() error {
	entries, err := os.ReadDir(a.DataDir())
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if ownEntry.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return disk.MakePrivate(a.DataDir(), names...)
}

// SetAsideDamaged renames the journal and the log's database if they are damaged,
// so that new ones take their place, and says what it did. The server can do
// without what they held. Call it under the Lock, before they are opened.
func (a *App) SetAsideDamaged() (damage []error, err error) {
	for _, name := range []string{journalFile, auxiliaryFile} {
		// Any other error is for whoever opens the file to report.
		found := sqlite.Check(a.path(name))
		if !errors.Is(found, sqlite.ErrDamaged) {
			continue
		}
		if err := sqlite.Rename(a.path(name), a.path(name+damagedSuffix)); err != nil {
			return nil, fmt.Errorf("set the damaged %s aside: %w", name, err)
		}
		damage = append(damage, fmt.Errorf("%s is now %s: %w", name, name+damagedSuffix, found))
	}
	return damage, nil
}
