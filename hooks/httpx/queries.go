package httpx

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/quota"
)

const (
	// Of the database's eight connections for reading, two always remain for sign-ins, sends and replies.
	queryConnections     = 6
	connectionsPerCaller = 2
	// MaxQueryTime also bounds how long a reader keeps deleted text in the write-ahead log.
	MaxQueryTime = 30 * time.Second
)

// NewQueryQuota returns the database connections for queries whose cost is the caller's choice.
func NewQueryQuota() *quota.Quota { return quota.New(queryConnections, connectionsPerCaller) }

// RunQueries calls run once the caller's turn at so many connections has come. Meanwhile the
// request's context ends after MaxQueryTime. run must not wait for the client.
func RunQueries(e *core.RequestEvent, queries *quota.Quota, connections int64, run func() error) error {
	request := e.Request
	waiting, stopWaiting := context.WithTimeout(request.Context(), maxWait)
	defer stopWaiting()
	release, err := queries.Take(waiting, CallerKey(e.Auth), connections)
	if err != nil {
		return retrySoon(e, "The server is busy with other slow requests.")
	}
	defer release()

	running, stop := context.WithTimeout(request.Context(), MaxQueryTime)
	defer stop()
	e.Request = request.WithContext(running)
	defer func() { e.Request = request }()
	err = run()
	if err != nil && errors.Is(running.Err(), context.DeadlineExceeded) && !isRetrySoon(e) {
		const advice = "This took more than %.0f seconds. Ask for less, or with a simpler filter."
		return e.BadRequestError(fmt.Sprintf(advice, MaxQueryTime.Seconds()), nil)
	}
	return err
}

func isRetrySoon(e *core.RequestEvent) bool { return e.Response.Header().Get("Retry-After") != "" }
