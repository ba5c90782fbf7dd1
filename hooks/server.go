package hooks

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync/atomic"

	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/backup"
)

// needsData is the annotation of a command that must not create a data folder.
const needsData = "needsData"

// bindServer adds PocketBase's commands and ties the app's work to their lifetime.
// It comes last, when all of Chatkeep's own commands are known.
func bindServer(a *app.App) {
	serve := cmd.NewServeCommand(a, true)
	a.RootCmd.Short = "Chatkeep, a chat server that loses no reply"
	a.RootCmd.AddCommand(serve, cmd.NewSuperuserCommand(a))

	command, _, err := a.RootCmd.Find(os.Args[1:])
	asksAbout := slices.ContainsFunc(os.Args, func(arg string) bool {
		return arg == "-h" || arg == "--help" || arg == "-v" || arg == "--version"
	})
	if err == nil && command == a.RootCmd && !asksAbout {
		os.Args, command = slices.Insert(os.Args, 1, serve.Name()), serve
	}

	commands := new(backup.CommandLock)
	a.OnBootstrap().BindFunc(func(e *core.BootstrapEvent) error {
		if command == serve {
			// Before bootstrap, which would disturb a server that is running there.
			if err := a.Lock(); err != nil {
				return err
			}
		}
		if command.Annotations[needsData] != "" && !backup.HasData(a.DataDir()) {
			return fmt.Errorf("there is no Chatkeep data in %s; name the server's data folder with --dir", a.DataDir())
		}
		waiting := func() { fmt.Fprintln(os.Stderr, "Waiting for a backup or another command to finish.") }
		err := a.HoldTemporaryFolder(waiting, func() error {
			if err := backup.Recover(a.DataDir()); err != nil {
				return err
			}
			if command != serve {
				if err := commands.Share(a.DataDir()); err != nil {
					return err
				}
			}
			return e.Next()
		})
		if err != nil {
			return err
		}
		return e.App.RunAppMigrations() // PocketBase runs them only for serve
	})
	a.OnServe().Bind(&hook.Handler[*core.ServeEvent]{
		Priority: -1, // the other serve hooks may count on the work having started
		Func: func(e *core.ServeEvent) (err error) {
			// The port first, or each start that fails on it would cost every reply a restart.
			if e.Listener, err = net.Listen("tcp", e.Server.Addr); err != nil {
				return err
			}
			if err := a.StartWork(); err != nil {
				return err
			}
			return e.Next()
		},
	})
	a.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{
		Priority: -10_000, // ahead of the HTTP server's shutdown, which can take a second
		Func:     func(e *core.TerminateEvent) error { return errors.Join(a.StopWork(), e.Next()) },
	})

	if command != serve {
		failWhenInterrupted(a)
	}
}

// failWhenInterrupted gives a command that a signal cuts short the exit status 1. PocketBase would give 0.
func failWhenInterrupted(a *app.App) {
	var unfinished atomic.Bool
	a.RootCmd.PersistentPreRun = func(*cobra.Command, []string) { unfinished.Store(true) }
	a.RootCmd.PersistentPostRun = func(*cobra.Command, []string) { unfinished.Store(false) }
	a.OnTerminate().BindFunc(func(e *core.TerminateEvent) error {
		if err := e.Next(); err != nil || !unfinished.Load() {
			return err
		}
		return errors.New("stopped before it was done; run the command again to finish")
	})
}
