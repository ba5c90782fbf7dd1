package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
)

var exportFormats = map[string]export.Format{
	"json": export.JSON, "markdown": export.Markdown, "md": export.Markdown, "csv": export.CSV, "html": export.HTML,
}

// bindExport serves downloads of one chat and of all a user's, and adds the export command.
func bindExport(a *app.App) {
	exporter := export.New(a.Chats, a.Replies)
	one := func(e *core.RequestEvent) error {
		query := paramsOf(e)
		format, tools := exportFormats[query.oneOf("format", "json", "markdown", "md", "csv", "html")], query.flag("tools")
		if query.err != nil {
			return query.err
		}
		view := export.View{Head: query.Get("head"), Tools: tools}
		c, err := exporter.Open(chat.ActorOf(e.Auth), e.Request.PathValue("id"), view)
		if err != nil {
			return err
		}
		if e.Request.Method == http.MethodPost {
			return issueTicket(e)
		}
		e.Response.Header().Set("Content-Security-Policy", export.PagePolicy)
		return download(e, c.FileName(format), format.MediaType, func(w io.Writer) error { return c.Write(w, format) })
	}
	all := func(e *core.RequestEvent) error {
		user := chat.ActorOf(e.Auth)
		if user == chat.Server {
			return errSuperuserHasNoChats
		}
		if e.Request.Method == http.MethodPost {
			return issueTicket(e)
		}
		return download(e, export.ArchiveName(), "application/zip", func(w io.Writer) error {
			_, err := exporter.Archive(e.Request.Context(), w, user)
			return err
		})
	}
	chatRoutes(a, func(group *routeGroup) {
		group.GET("/sessions/{id}/export", one).Bind(acceptTicket())
		group.POST("/sessions/{id}/export", one)
		group.GET("/export", all).Bind(acceptTicket())
		group.POST("/export", all)
	})
	a.RootCmd.AddCommand(exportCommand(a, exporter))
}

func exportCommand(a *app.App, exporter *export.Exporter) *cobra.Command {
	var email string
	command := &cobra.Command{
		Use:          "export [FILE] --user EMAIL",
		Short:        "Writes all of a user's chats and their files to a zip (- is standard output)",
		Args:         cobra.MaximumNArgs(1),
		Annotations:  map[string]string{needsData: "true"},
		SilenceUsage: true,
		RunE: func(_ *cobra.Command, args []string) error {
			user, err := commandUser(a, email)
			if err != nil {
				return err
			}
			name := append(args, export.ArchiveName())[0]
			return a.Await(func(ctx context.Context) error { return exportFile(ctx, exporter, user, name) })
		},
	}
	command.Flags().StringVar(&email, "user", "", "the email address of the user whose chats to export")
	return command
}

// exportFile gives the zip its name only once it is complete and on disk, so a
// failure leaves an earlier export as it was.
func exportFile(ctx context.Context, exporter *export.Exporter, user chat.Actor, name string) error {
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
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	fmt.Printf("Wrote %s. Chats: %d\n", name, chats)
	return nil
}
