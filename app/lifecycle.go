package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/disk"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/sqlite"
)

// Lock makes this process the data folder's only server, until it ends.
func (a *App) Lock() error {
	if err := os.MkdirAll(a.DataDir(), 0o700); err != nil {
		return err
	}
	a.lock = flock.New(a.path(lockFile))
	locked, err := a.lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return fmt.Errorf("another Chatkeep server is already running on %s", a.DataDir())
	}
	return disk.EnsureTempFolder(a.DataDir())
}

// StartWork applies the settings and takes up whatever the last server left unfinished.
func (a *App) StartWork() error {
	if err := a.applyChatPolicy(); err != nil {
		return fmt.Errorf("apply CHATKEEP_ADMINS_READ_CHATS and CHATKEEP_RETENTION: %w", err)
	}
	if err := a.createOwner(); err != nil {
		return fmt.Errorf("create the owner from CHATKEEP_OWNER_EMAIL and CHATKEEP_OWNER_PASSWORD: %w", err)
	}
	if err := agent.ApplyEnvironment(a.App, a.Config); err != nil {
		const variables = "CHATKEEP_MODEL_URL, CHATKEEP_MODEL and CHATKEEP_MODEL_KEY"
		return fmt.Errorf("define the default agent from %s: %w", variables, err)
	}
	if err := a.vacuumOnce(); err != nil {
		a.Logger().Error("Chats that were deleted before the upgrade are not yet erased", "error", err)
	}
	a.Go(a.Chats.Purge)
	a.Go(a.reindexOutdated)
	a.Go(a.eraseDeleted)
	a.Go(a.watchCommands)
	a.Go(a.freeStartupMemory)
	if err := a.startTools(); err != nil {
		return err
	}
	if err := a.Pools.Start(a.Logger()); err != nil {
		return err
	}
	err := a.Replies.Start(a.path(journalFile), journal.Options{
		Sync:        a.Config.SurvivePowerLoss(),
		BeforePrune: func() error { return sqlite.Sync(sqlite.RealPath(a.path(databaseFile))) },
		Logger:      a.Logger(),
	})
	if err == nil {
		a.Go(a.Documents.Run) // only now, since it calls a model and so needs the ledger
	}
	return err
}

// StopWork returns once nothing in the background uses the database any more.
func (a *App) StopWork() error {
	a.background.stop()
	err := a.Replies.Stop()
	a.background.running.Wait()
	a.Pools.Close()
	a.Extractor.Close() // last, since a tool call in flight may still read a document
	return err
}

// freeStartupMemory gives back what only the start has needed: its garbage, and the connections that
// all jobs have opened at once. An idle server would take minutes to do that by itself.
func (a *App) freeStartupMemory(ctx context.Context) {
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
		return
	}
	readers := a.ConcurrentDB().(*dbx.DB).DB()
	readers.SetMaxIdleConns(0)
	readers.SetMaxIdleConns(readConnections)
	debug.FreeOSMemory()
}

func (a *App) reindexOutdated(ctx context.Context) {
	if err := a.Chats.ReindexOutdated(ctx); err != nil && ctx.Err() == nil {
		a.Logger().Error("Search may miss some older chats until the next start", "error", err)
	}
}

func (a *App) createOwner() error {
	if a.Config.OwnerEmail == "" {
		return nil
	}
	_, err := a.Setup.Claim(a.Setup.Token, access.Login{Email: a.Config.OwnerEmail, Password: a.Config.OwnerPassword})
	if errors.Is(err, access.ErrSetupRefused) { // not the first start
		return nil
	}
	return err
}
