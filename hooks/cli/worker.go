package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/pool"
)

func workerCommand(a *app.App) *cobra.Command {
	c := a.Config
	worker := &pool.Worker{
		Address:  pool.Address{URL: c.NATSURL, Creds: c.NATSCreds},
		ModelURL: c.WorkerModelURL,
		ModelKey: c.WorkerModelKey,
		Logger:   slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel})),
	}
	command := &cobra.Command{
		Use:          "worker --pool NAME",
		Short:        "Makes a pool's calls to a model; opens no data folder",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Annotations:  map[string]string{app.WithoutData: "true"},
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkWorker(worker); err != nil {
				return err
			}
			worker.Version = a.RootCmd.Version
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return worker.Run(ctx)
		},
	}
	host, _ := os.Hostname() // the name is only shown
	command.Flags().StringVar(&worker.Pool, "pool", "", "the pool whose calls it takes")
	command.Flags().IntVar(&worker.Concurrency, "concurrency", 4, "how many replies it writes at once")
	command.Flags().StringVar(&worker.Name, "name", host, "what admins see it as")
	return command
}

func checkWorker(worker *pool.Worker) error {
	switch {
	case !pool.IsName(worker.Pool):
		return errors.New("name the pool with --pool NAME: " + pool.NameRule)
	case worker.Concurrency < 1:
		return errors.New("--concurrency must be above zero")
	case worker.Address.URL == "":
		return errors.New("set CHATKEEP_NATS_URL to the NATS that the server uses")
	case worker.ModelURL == "":
		return errors.New("set CHATKEEP_WORKER_MODEL_URL to the API base of this worker's model")
	default:
		return nil
	}
}
