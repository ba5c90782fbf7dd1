package pool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/chatkeep/chatkeep/app/wait"
)

const (
	requestTimeout = 5 * time.Second
	retryPause     = 250 * time.Millisecond
)

// Address says how to reach NATS.
type Address struct {
	URL string
	// Creds is the path of a credentials file, or empty.
	Creds string
}

// connection is one to NATS. It is made again whenever it breaks, and need not be up at first.
type connection struct {
	nats   *nats.Conn
	js     jetstream.JetStream
	logger *slog.Logger

	mu sync.Mutex
	// failure is the latest trouble with NATS, until something has succeeded.
	failure string
}

func connect(address Address, logger *slog.Logger, more ...nats.Option) (*connection, error) {
	c := &connection{logger: logger}
	onFailure := func(_ *nats.Conn, err error) { c.noteFailure(err) }
	onConnect := func(*nats.Conn) {
		c.noteSuccess()
		logger.Info("Connected to NATS")
	}
	options := slices.Clone(more)
	options = append(options,
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryPause), nats.PingInterval(requestTimeout),
		// A write that was held back could put text into NATS after its call has been purged.
		nats.ReconnectBufSize(-1),
		nats.ConnectHandler(onConnect), nats.ReconnectHandler(onConnect),
		nats.DisconnectErrHandler(onFailure), nats.ReconnectErrHandler(onFailure),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrSlowConsumer) { // a follower fetches what it has missed
				c.noteFailure(err)
			}
		}),
	)
	if address.Creds != "" {
		options = append(options, nats.UserCredentials(address.Creds))
	}
	var err error
	if c.nats, err = nats.Connect(address.URL, options...); err != nil {
		return nil, fmt.Errorf("use CHATKEEP_NATS_URL and CHATKEEP_NATS_CREDS: %w", err)
	}
	c.js, err = jetstream.New(c.nats)
	return c, err
}

// noteFailure logs a failure unless it is the same as the last.
func (c *connection) noteFailure(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && err.Error() != c.failure {
		c.failure = err.Error()
		c.logger.Warn("NATS cannot be used, and is tried again", "error", err)
	}
}

func (c *connection) noteSuccess() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = ""
}

// trouble says what is wrong with NATS, or is empty.
func (c *connection) trouble() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure == "" && !c.nats.IsConnected() {
		return nats.ErrDisconnected.Error()
	}
	return c.failure
}

// retry repeats a request until it succeeds, its call is gone, or ctx ends.
// onFailure, if set, is called after each failed try, and may give up by returning an error.
func (c *connection) retry(ctx context.Context, onFailure func() error, request func(context.Context) error) error {
	for {
		if c.nats.IsConnected() {
			limited, cancel := context.WithTimeout(ctx, requestTimeout)
			err := request(limited)
			cancel()
			if err == nil || errors.Is(err, errGone) {
				c.noteSuccess()
				return err
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			c.noteFailure(err)
		}
		if onFailure != nil {
			if err := onFailure(); err != nil {
				return err
			}
		}
		if wait.Sleep(ctx, retryPause) != nil {
			return ctx.Err()
		}
	}
}
