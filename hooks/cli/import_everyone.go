package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/schollz/progressbar/v3"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/movein"
	"github.com/chatkeep/chatkeep/app/movein/webui"
)

// moveFlags are those that go with --everyone.
type moveFlags struct {
	dryRun, yes bool
	uploads     string
	accounts    []string
}

// importEveryone always begins with a dry run, so that data which cannot be read changes nothing.
func importEveryone(ctx context.Context, a *app.App, path string, flags moveFlags, out io.Writer) error {
	accounts, err := movein.ParseAccounts(flags.accounts)
	if err != nil {
		return err
	}
	source, err := a.Mover.Open(ctx, webui.Location{Path: path, Uploads: flags.uploads})
	if err != nil {
		return err
	}
	defer source.Close()

	opts := movein.Options{DryRun: true, Accounts: accounts, Pause: pauseForServer}
	plan, err := moveWithBar(ctx, a, source, opts, "Checking")
	if err != nil {
		return err
	}
	asks := !flags.yes && isatty.IsTerminal(os.Stdin.Fd()) && plan.AddsAnything()
	if flags.dryRun || asks {
		fmt.Fprintf(out, "%s\nThis was a dry run. Nothing has been changed.\n", plan)
	}
	if flags.dryRun {
		return nil
	}
	if asks && !confirm(ctx, out, "Move in? [y/N] ") {
		return errors.New("nothing was moved in")
	}

	opts.DryRun = false
	report, err := moveWithBar(ctx, a, source, opts, "Moving in")
	if report.AddsAnything() {
		a.NotifyServer(access.Server)
	}
	if err != nil {
		return err
	}
	fmt.Fprint(out, report)
	if report.People.Skipped > 0 && report.People.Added+report.People.Existing == 0 {
		return errors.New("nobody could be moved in")
	}
	return nil
}

func moveWithBar(
	ctx context.Context, a *app.App, source *webui.Source, opts movein.Options, description string,
) (movein.Report, error) {
	bar := newProgressBar(description, progressbar.OptionShowCount())
	opts.OnProgress = func(done, total int) { showProgress(bar, int64(done), int64(total)) }
	report, err := a.Mover.Run(ctx, source, opts)
	_ = bar.Clear()
	return report, err
}

// confirm takes an interrupt for a no.
func confirm(ctx context.Context, out io.Writer, question string) bool {
	fmt.Fprint(out, question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no as well
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
