package cli

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
)

const healthTimeout = 5 * time.Second

func healthCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use:          "health",
		Short:        "Succeeds if a running server answers; opens no data folder",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Annotations:  map[string]string{app.WithoutData: "true"},
		RunE: func(command *cobra.Command, _ []string) error {
			return checkHealth(address, command.OutOrStdout())
		},
	}
	command.Flags().StringVar(&address, "http", "127.0.0.1:8090", "the address that the server listens on")
	return command
}

func checkHealth(address string, out io.Writer) error {
	// The client has a transport of its own, since the default one would ask HTTP_PROXY.
	client := http.Client{Timeout: healthTimeout, Transport: new(http.Transport)}
	res, err := client.Get("http://" + address + "/api/health")
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("the server at %s answered %s", address, res.Status)
	}
	_, err = fmt.Fprintln(out, "healthy")
	return err
}
