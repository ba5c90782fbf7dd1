package hooks

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/logs"
)

const healthTimeout = 5 * time.Second

// bindOperations fits the server between a supervisor and a proxy.
func bindOperations(a *app.App) {
	a.RootCmd.AddCommand(healthCommand())
	bindBackups(a)
	a.OnBootstrap().Bind(&hook.Handler[*core.BootstrapEvent]{
		Priority: 10_000, // innermost, before other hooks start anything that logs
		Func: func(e *core.BootstrapEvent) error {
			if err := e.Next(); err != nil {
				return err
			}
			logs.Attach(e.App, os.Stderr, a.Config.LogLevel)
			return nil
		},
	})
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		if err := trustProxy(e.App, a.Config.ProxyHeader); err != nil {
			return fmt.Errorf("apply CHATKEEP_PROXY_HEADER: %w", err)
		}
		return e.Next()
	})
}

// trustProxy has PocketBase take a client's address from the header, for its rate limits and its log.
func trustProxy(pb core.App, header string) error {
	settings, headers := pb.Settings(), []string{header}
	if header == "" || slices.Equal(settings.TrustedProxy.Headers, headers) && !settings.TrustedProxy.UseLeftmostIP {
		return nil
	}
	// The rightmost address is the proxy's own word; the client may have made up the others.
	settings.TrustedProxy = core.TrustedProxyConfig{Headers: headers}
	return pb.Save(settings)
}

func healthCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:          "health",
		Short:        "Succeeds if a running server answers; opens no data folder",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Annotations:  map[string]string{app.WithoutData: "true"},
		RunE: func(command *cobra.Command, _ []string) error {
			// A transport of its own, since the default one would ask HTTP_PROXY.
			client := http.Client{Timeout: healthTimeout, Transport: new(http.Transport)}
			res, err := client.Get("http://" + address + "/api/health")
			if err != nil {
				return err
			}
			defer res.Body.Close()
			if res.StatusCode != http.StatusOK {
				return fmt.Errorf("the server at %s answered %s", address, res.Status)
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), "healthy")
			return err
		},
	}
	command.Flags().StringVar(&address, "http", "127.0.0.1:8090", "the address that the server listens on")
	return command
}
