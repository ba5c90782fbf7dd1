package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/export"
)

func exportCommand(a *app.App) *cobra.Command {
	var email string
	command := &cobra.Command{
		Use:          "export [FILE] --user EMAIL",
		Short:        "Writes all of a user's chats and their files to a zip (- is standard output)",
		Args:         cobra.MaximumNArgs(1),
		Annotations:  map[string]string{needsData: "true"},
		SilenceUsage: true,
		RunE: func(_ *cobra.Command, args []string) error {
			user, err := findUser(a, email)
			if err != nil {
				return err
			}
			name := export.ArchiveName()
			if len(args) > 0 {
				name = args[0]
			}
			return a.Await(func(ctx context.Context) error { return exportFile(ctx, a.Exporter, user, name) })
		},
	}
	command.Flags().StringVar(&email, "user", "", "the email address of the user whose chats to export")
	return command
}

// exportFile gives the zip its name only once it is complete and on disk, so a
// failure leaves an earlier export as it was.
func exportFile(ctx context.Context, exporter *export.Exporter, user access.Actor, name string) error {
	if name == "-" {
		_, err := exporter.Archive(ctx, os.Stdout, user)
		return err
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; name the zip to write", name)
	}
	file, err := os.CreateTemp(filepath.Dir(name), ".chatkeep-export-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	defer os.Remove(file.Name())
	chats, err := exporter.Archive(ctx, file, user)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	fmt.Printf("Wrote %s. Chats: %d\n", name, chats)
	return nil
}
