package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
)

// A command is a process of its own, and a server may be running on the same folder.

// WithoutData is the annotation of a command that must leave the data folder alone.
const WithoutData = "withoutData"

// Execute runs the command that the arguments name. PocketBase's own would open the databases for any.
func (a *App) Execute() error {
	if command, _, err := a.RootCmd.Find(os.Args[1:]); err == nil && command.Annotations[WithoutData] != "" {
		return a.RootCmd.Execute()
	}
	return a.PocketBase.Execute()
}

// changedChatsPrefix begins the name of a file that says whose chats a command has changed.
const changedChatsPrefix = "chats@"

// HoldTemporaryFolder runs fn while no other process does so. A backup or a restore
// works in PocketBase's temporary folder, and every command's bootstrap deletes that.
func (a *App) HoldTemporaryFolder(onWait func(), fn func() error) error {
	if err := os.MkdirAll(a.DataDir(), 0o700); err != nil {
		return err
	}
	lock := flock.New(a.path(backupLockFile))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		onWait()
		err = lock.Lock()
	}
	if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	return fn()
}

// NotifyServer has a running server tell the user's clients to load their chats again,
// since a command's writes send no realtime events. access.Server stands for every user.
func (a *App) NotifyServer(user access.Actor) {
	notice := filepath.Join(a.DataDir(), core.LocalNotifyDirName, changedChatsPrefix+user.ID)
	if err := errors.Join(os.WriteFile(notice, nil, 0o600), os.Remove(notice)); err != nil {
		a.Logger().Warn("Open pages will not show the changes until they are reloaded", "error", err)
	}
}

// watchCommands acts on NotifyServer until ctx ends.
func (a *App) watchCommands(ctx context.Context) {
	if err := a.watchNotices(ctx); err != nil {
		a.Logger().Warn("Open pages will not show what commands change until they are reloaded", "error", err)
	}
}

func (a *App) watchNotices(ctx context.Context) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(a.path(core.LocalNotifyDirName)); err != nil {
		return err
	}
	for {
		select {
		case event := <-watcher.Events:
			user, isNotice := strings.CutPrefix(filepath.Base(event.Name), changedChatsPrefix)
			switch {
			case !isNotice || !event.Has(fsnotify.Create):
			case user == access.Server.ID:
				a.Live.ResyncAll()
			default:
				a.Live.Resync(user)
				a.reloadBudgets() // an import may have added to a group
			}
		case err := <-watcher.Errors:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}
