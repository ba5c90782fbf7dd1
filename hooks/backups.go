package hooks

import (
	"context"
	"errors"
	"os"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/backup"
)

// bindBackups does the work behind PocketBase's routes, schedule and pages for backups.
func bindBackups(a *app.App) {
	// Neither handler calls Next, which would be PocketBase's own way of doing it.
	a.OnBackupCreate().BindFunc(func(e *core.BackupEvent) error { return createBackup(a, e) })
	a.OnBackupRestore().BindFunc(func(e *core.BackupEvent) error { return restoreBackup(a, e) })

	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		a.Backups.Load()
		return e.Next()
	})
	// PocketBase adds its job anew in both of these hooks.
	a.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{
		Priority: -1,
		Func: func(e *core.BootstrapEvent) error {
			defer watchSchedule(a)
			return e.Next()
		},
	})
	a.OnSettingsReload().Bind(&hook.Handler[*core.SettingsReloadEvent]{
		Priority: -1,
		Func: func(e *core.SettingsReloadEvent) error {
			defer watchSchedule(a)
			return e.Next()
		},
	})
}

func createBackup(a *app.App, e *core.BackupEvent) error {
	create := func(ctx context.Context) error {
		a.FinishDeletes(ctx) // or the chats of a user who is being deleted would get into the backup
		return backup.Create(ctx, e.App, e.Name, append(e.Exclude, app.LiveFiles()...))
	}
	return a.Backups.Track(e.Name, func() error {
		return a.HoldTemporaryFolder(func() {}, func() error { return a.Await(create) })
	})
}

func restoreBackup(a *app.App, e *core.BackupEvent) error {
	prepare := func(ctx context.Context) error {
		return backup.PrepareRestore(ctx, e.App, e.Name, append(e.Exclude, app.LiveFiles()...))
	}
	// The lock lasts until the restart, or a command could swap the files under this server.
	return a.HoldTemporaryFolder(func() {}, func() error {
		if err := a.Await(prepare); err != nil {
			return err
		}
		restart(a)
		return nil
	})
}

// watchSchedule notes the scheduled backups that PocketBase refuses before any hook.
// Otherwise one backup that hangs would stop all later ones in silence.
func watchSchedule(a *app.App) {
	for _, job := range a.Cron().Jobs() {
		if job.Id() != "__pbAutoBackup__" {
			continue
		}
		a.Cron().MustAdd(job.Id(), job.Expression(), func() {
			if a.Store().Has(core.StoreKeyActiveBackup) {
				a.Backups.NoteFailure("an earlier backup or restore was still running")
			}
			job.Run()
		})
	}
}

// restart replaces this process, or else ends it: by then its work has been stopped.
func restart(a *app.App) {
	// If the restart fails, PocketBase bootstraps again, which would wait for this process's own locks.
	a.OnBootstrap().UnbindAll()
	a.OnBootstrap().BindFunc(func(*core.BootstrapEvent) error { return errors.New("the server is stopping") })
	err := a.Restart()
	a.Logger().Error("The server could not restart itself. Start it again to finish the restore", "error", err)
	os.Exit(1)
}
