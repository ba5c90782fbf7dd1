package hooks

import (
	"fmt"
	"os"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/backup"
	"github.com/chatkeep/chatkeep/app/logs"
	"github.com/chatkeep/chatkeep/hooks/cli"
)

// bindBootstrap readies the data folder for a server or a command. The handlers are listed from the outermost.
func bindBootstrap(a *app.App, invocation cli.Invocation) {
	b := &bootstrap{app: a, invocation: invocation}
	a.OnBootstrap().BindFunc(b.lockAndMigrate)
	a.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{Priority: 9_000, Func: b.prepareFiles})
	// This one is innermost, so that the log is set up before other hooks start anything that logs.
	a.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{Priority: 10_000, Func: b.attachLog})
}

type bootstrap struct {
	app        *app.App
	invocation cli.Invocation
	// commandLock is held until the process ends.
	commandLock backup.CommandLock
}

func (b *bootstrap) lockAndMigrate(e *core.BootstrapEvent) error {
	if b.invocation.Serves {
		// The lock comes before the bootstrap, which would disturb a server that is running there.
		if err := b.app.Lock(); err != nil {
			return err
		}
	}
	dir := b.app.DataDir()
	if b.invocation.NeedsData && !backup.HasData(dir) {
		return fmt.Errorf("there is no Chatkeep data in %s; name the server's data folder with --dir", dir)
	}
	onWait := func() { fmt.Fprintln(os.Stderr, "Waiting for a backup or another command to finish.") }
	if err := b.app.HoldTemporaryFolder(onWait, func() error { return b.recoverAndOpen(e) }); err != nil {
		return err
	}
	return e.App.RunAppMigrations() // PocketBase runs them only for serve
}

func (b *bootstrap) recoverAndOpen(e *core.BootstrapEvent) error {
	if err := backup.Recover(b.app.DataDir()); err != nil {
		return err
	}
	if !b.invocation.Serves {
		if err := b.commandLock.Share(b.app.DataDir()); err != nil {
			return err
		}
	}
	return e.Next()
}

// prepareFiles works on the files before they are opened, and reports once there is a log.
func (b *bootstrap) prepareFiles(e *core.BootstrapEvent) (err error) {
	// A file system without modes, or a folder of another user's, is no reason not to serve.
	notPrivate := b.app.MakePrivate()
	var damage []error
	if b.invocation.Serves {
		damage, err = b.app.SetAsideDamaged()
		if err != nil {
			return err
		}
	}
	if err := e.Next(); err != nil {
		return err
	}
	if notPrivate != nil {
		b.app.Logger().Warn("Other users of this machine may be able to read the data folder", "error", notPrivate)
	}
	for _, err := range damage {
		b.app.Logger().Error("A damaged file was set aside, and an empty one takes its place", "error", err)
	}
	return nil
}

func (b *bootstrap) attachLog(e *core.BootstrapEvent) error {
	if err := e.Next(); err != nil {
		return err
	}
	logs.Attach(e.App, os.Stderr, b.app.Config.LogLevel)
	return nil
}
