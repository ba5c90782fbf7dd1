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
	command := &cobra.Command{
		Use:          "import FILE --user EMAIL",
		Short:        "Imports a ChatGPT, Claude, Open WebUI, LibreChat or Chatkeep export into a user's history",
		Args:         cobra.ExactArgs(1),
		Annotations:  map[string]string{needsData: "true"},
		SilenceUsage: true,
		RunE: func(command *cobra.Command, args []string) error {
			user, err := findUser(a, email)
			if err != nil {
				return err
			}
			return a.Await(func(ctx context.Context) error {
				return importFile(ctx, a, user, args[0], command.OutOrStdout())
			})
		},
	}
	command.Flags().StringVar(&email, "user", "", "the email address of the user who gets the chats")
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

	bar := newProgressBar()
	report, err := a.Importer.Run(ctx, importer.Job{
		User:       user,
		Name:       filepath.Base(path),
		File:       io.NewSectionReader(file, 0, info.Size()),
		Pause:      pauseForServer,
		OnProgress: func(p importer.Progress) { showProgress(bar, p) },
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

func newProgressBar() *progressbar.ProgressBar {
	return progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isatty.IsTerminal(os.Stderr.Fd())),
		progressbar.OptionSetDescription("Importing"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}

func showProgress(bar *progressbar.ProgressBar, p importer.Progress) {
	if bar.GetMax64() != p.Total {
		bar.ChangeMax64(p.Total)
	}
	_ = bar.Set64(p.Done) // a bar that cannot be drawn is no reason to stop
}
