package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
)

func reindexCommand(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:          "reindex",
		Short:        "Rebuilds the search index, after text was changed in the database by hand",
		Args:         cobra.NoArgs,
		Annotations:  map[string]string{needsData: "true"},
		SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error {
			chats, err := a.Chats.Reindex()
			if err != nil {
				return fmt.Errorf("rebuild the search index: %w", err)
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), "Chats indexed:", chats)
			return err
		},
	}
}
