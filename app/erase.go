package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/search"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

// SQLite zeroes a row when it is deleted. Copies of its text remain in the search
// index, in the write-ahead logs and in a journal that was set aside.

const (
	eraseInterval = 10 * time.Second
	// eraseDeadline is how soon after a delete its text is gone.
	eraseDeadline = time.Minute
)

// eraseDeleted erases those copies until ctx ends.
func (a *App) eraseDeleted(ctx context.Context) {
	for {
		select {
		case <-time.After(eraseInterval):
		case <-ctx.Done():
			return
		}
		// The logs come last, since the other steps write to them.
		err := errors.Join(
			a.eraseDamagedJournal(),
			a.eraseFromIndex(ctx),
			sqlite.EmptyLog(a.path(databaseFile)),
			sqlite.EmptyLog(a.path(journalFile)),
		)
		if err != nil && ctx.Err() == nil {
			a.Logger().Error("The text of deleted chats is not yet erased", "error", err)
		}
	}
}

func (a *App) eraseFromIndex(ctx context.Context) error {
	var deletes int
	err := a.DB().NewQuery(`SELECT deletes FROM erasure`).Row(&deletes)
	if err != nil || deletes == 0 {
		return err
	}
	transact := func(fn func(dbx.Builder) error) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return a.Writes.Transact(a.App, "erase", func(tx core.App) error { return fn(tx.DB()) })
	}
	if err := search.Erase(a.ConcurrentDB(), transact); err != nil {
		return err
	}
	return transact(func(tx dbx.Builder) error {
		const query = `UPDATE erasure SET deletes = deletes - {:done}`
		_, err := tx.NewQuery(query).Bind(dbx.Params{"done": deletes}).Execute()
		return err
	})
}

// eraseDamagedJournal deletes a journal that was set aside as soon as it may hold
// deleted text, since nothing can be taken out of it.
func (a *App) eraseDamagedJournal() error {
	files := sqlite.Files(a.path(journalFile + damagedSuffix))
	info, err := os.Stat(files[0])
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var lastDelete int64
	if err := a.DB().NewQuery(`SELECT lastDelete FROM erasure`).Row(&lastDelete); err != nil {
		return err
	}
	if time.Unix(lastDelete, 0).Add(eraseDeadline).Before(info.ModTime()) {
		return nil
	}
	a.Logger().Info("The damaged journal is removed, because it may hold deleted text", "file", files[0])
	return errors.Join(os.RemoveAll(files[1]), os.RemoveAll(files[2]), os.Remove(files[0]))
}

// vacuumOnce erases what the first release left in free pages. Until that has
// succeeded, each start tries again.
func (a *App) vacuumOnce() error {
	var needed bool
	err := a.DB().NewQuery(`SELECT needsVacuum FROM erasure`).Row(&needed)
	if err != nil || !needed {
		return err
	}
	a.Logger().Info("The databases are rewritten once, to erase chats that were deleted before the upgrade")
	for _, name := range []string{journalFile, databaseFile} {
		if _, err := os.Stat(a.path(name)); errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err := sqlite.Vacuum(a.path(name)); err != nil {
			return fmt.Errorf("rewrite %s: %w", name, err)
		}
	}
	_, err = a.DB().NewQuery(`UPDATE erasure SET needsVacuum = FALSE`).Execute()
	return err
}
