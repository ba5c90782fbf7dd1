// Package cli defines the commands of the chatkeep binary.
package cli

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
)

// needsData is the annotation of a command that must not create a data folder.
const needsData = "needsData"

// Invocation describes the command that this process was started for.
type Invocation struct {
	// Serves is true for the server, and false for a command that may run beside one.
	Serves bool
	// NeedsData is true for a command that must not create a data folder.
	NeedsData bool
}

// Bind adds Chatkeep's and PocketBase's commands, and makes serve the default.
func Bind(a *app.App) Invocation {
	serve := cmd.NewServeCommand(a, true)
	a.RootCmd.Short = "Chatkeep, a chat server that loses no reply"
	a.RootCmd.AddCommand(
		serve, cmd.NewSuperuserCommand(a), importCommand(a), exportCommand(a), reindexCommand(a),
		workerCommand(a), healthCommand(),
	)

	command, _, err := a.RootCmd.Find(os.Args[1:])
	if err == nil && command == a.RootCmd && !slices.ContainsFunc(os.Args, isHelpOrVersion) {
		os.Args = slices.Insert(os.Args, 1, serve.Name())
		command = serve
	}
	if command != serve {
		failWhenInterrupted(a)
	}
	return Invocation{Serves: command == serve, NeedsData: command.Annotations[needsData] != ""}
}

func isHelpOrVersion(arg string) bool {
	return arg == "-h" || arg == "--help" || arg == "-v" || arg == "--version"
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

// findUser returns the user that a command's --user names.
func findUser(a *app.App, email string) (access.Actor, error) {
	if email == "" {
		return access.Actor{}, errors.New("name the user with --user EMAIL")
	}
	user, err := access.FindByEmail(a, access.Users, email)
	if errors.Is(err, sql.ErrNoRows) {
		return access.Actor{}, fmt.Errorf("no user in %s has the address %s", a.DataDir(), email)
	}
	return access.ActorOf(user), err
}
