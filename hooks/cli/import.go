package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/importer"
)

// pauseForServer is longer than a server sleeps between its tries for the database's write lock.
const pauseForServer = 3 * time.Millisecond

func importCommand(a *app.App) *cobra.Command {
	var email string
	var everyone bool
	var move moveFlags
	command := &cobra.Command{
		Use:          "import FILE (--user EMAIL | --everyone)",
		Short:        "Imports a chat app's export into a user's history, or a whole Open WebUI",
		Args:         cobra.ExactArgs(1),
		Annotations:  map[string]string{needsData: "true"},
		SilenceUsage: true,
		RunE: func(command *cobra.Command, args []string) error {
			if everyone {
				return a.Await(func(ctx context.Context) error {
					return importEveryone(ctx, a, args[0], move, command.OutOrStdout())
				})
			}
			if move.dryRun || move.yes || move.uploads != "" || move.accounts != nil {
				return errors.New("--dry-run, --yes, --uploads and --account go only with --everyone")
			}
			user, err := findUser(a, email)
			if err != nil {
				return err
			}
			return a.Await(func(ctx context.Context) error {
				return importFile(ctx, a, user, args[0], command.OutOrStdout())
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&email, "user", "", "the email address of the user who gets the chats")
	flags.BoolVar(&everyone, "everyone", false, "move in a whole Open WebUI, from its webui.db, data folder or a zip")
	flags.BoolVar(&move.dryRun, "dry-run", false, "with --everyone: only say what would be moved in")
	flags.BoolVar(&move.yes, "yes", false, "with --everyone: do not ask after the dry run")
	flags.StringVar(&move.uploads, "uploads", "", "with --everyone: the folder of uploads, if not beside webui.db")
	flags.StringArrayVar(&move.accounts, "account", nil,
		"with --everyone: THERE=HERE, someone's email in Open WebUI and that of their account here")
	command.MarkFlagsMutuallyExclusive("user", "everyone")
	return command
}

func importFile(ctx context.Context, a *app.App, user access.Actor, path string, out io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; give the export's zip or JSON", path)
	}

	bar := newProgressBar("Importing", progressbar.OptionShowBytes(true))
	report, err := a.Importer.Run(ctx, importer.Job{
		User:       user,
		Name:       filepath.Base(path),
		File:       io.NewSectionReader(file, 0, info.Size()),
		Pause:      pauseForServer,
		OnProgress: func(p importer.Progress) { showProgress(bar, p.Done, p.Total) },
	})
	_ = bar.Clear()
	if report.Messages+report.Files > 0 {
		a.NotifyServer(user)
	}
	if err != nil {
		return err
	}

	fmt.Fprint(out, report)
	switch {
	case len(report.Errors) > 0:
		return errors.New("part of the file could not be read")
	case report.Found > 0 && len(report.Skipped) == report.Found:
		return errors.New("none of the chats could be imported")
	default:
		return nil
	}
}

func newProgressBar(description string, unit progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isatty.IsTerminal(os.Stderr.Fd())),
		progressbar.OptionSetDescription(description),
		unit,
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}

func showProgress(bar *progressbar.ProgressBar, done, total int64) {
	if bar.GetMax64() != total {
		bar.ChangeMax64(total)
	}
	_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
}
