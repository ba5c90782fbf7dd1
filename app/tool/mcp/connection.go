package mcp

import (
	"context"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// freshFor is how long a list of tools is used without asking the server again.
	freshFor = 2 * time.Second
	// checkEvery is how often the common connection lists when nobody asks, and the longest pause after a failure.
	checkEvery = 30 * time.Second
	// idleTimeout ends a person's session, and their process of a program.
	idleTimeout = 30 * time.Minute
)

// How long a reply waits for a list of tools. It counts from the start of the listing, so that a
// server that hangs delays one step, and not every one.
const (
	waitForUpdate       = 200 * time.Millisecond
	waitForRecovery     = 500 * time.Millisecond
	waitForFirstList    = 3 * time.Second
	waitForFirstProgram = 10 * time.Second
)

// connection keeps a session with a server alive, and its list of tools current.
// Its fields are guarded by server.mu, which the methods without a context expect to be held.
type connection struct {
	server *server
	holder holder

	session *sdk.ClientSession
	tools   []Definition
	err     error // of the last listing
	listing *listing
	stale   bool

	listedAt, usedAt time.Time
	calls, failures  int
	timer            *time.Timer
	closed           bool
}

// listing is a request for the tools that is under way.
type listing struct {
	started time.Time
	done    chan struct{}
}

func newConnection(s *server, who holder) *connection {
	c := &connection{server: s, holder: who, err: errConnecting, usedAt: time.Now(), closed: s.closed}
	if !s.oauth && s.stored.failure == "" && len(s.stored.tools) > 0 {
		c.tools, c.err = s.stored.tools, nil
	}
	c.timer = time.AfterFunc(checkEvery, c.onTimer)
	return c
}

// toolsSoon returns the current tools or, if the server is slow to list them, the last known ones.
func (c *connection) toolsSoon(ctx context.Context) ([]Definition, error) {
	c.server.mu.Lock()
	c.usedAt = time.Now()
	listing, wait := c.refreshIfDue(), c.listingWait()
	c.server.mu.Unlock()

	if listing != nil {
		select {
		case <-listing.done:
		case <-time.After(time.Until(listing.started.Add(wait))):
		case <-ctx.Done():
		}
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return c.tools, c.err
}

// ready waits until the connection has a session that has just answered.
func (c *connection) ready(ctx context.Context) error {
	c.server.mu.Lock()
	c.usedAt = time.Now()
	listing := c.refreshIfDue()
	c.server.mu.Unlock()

	if listing != nil {
		select {
		case <-listing.done:
		case <-ctx.Done():
			return errNoAnswer
		}
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return c.err
}

// listingWait is how long a reply waits for the server to list its tools.
func (c *connection) listingWait() time.Duration {
	switch {
	case c.err == nil:
		return waitForUpdate
	case needsSignIn(c.err):
		return waitForFirstList
	case !errors.Is(c.err, errConnecting):
		return waitForRecovery
	case c.server.isProgram():
		return waitForFirstProgram
	default:
		return waitForFirstList
	}
}

// refreshIfDue returns the listing that is under way, if any. It does not ask a server that is
// working on a call, since many answer one request at a time.
func (c *connection) refreshIfDue() *listing {
	old := c.stale || time.Since(c.listedAt) > freshFor
	if c.session == nil || (old && c.calls == 0) {
		c.refresh()
	}
	return c.listing
}

// refresh starts a listing, unless one is under way.
func (c *connection) refresh() {
	if c.listing != nil || c.closed {
		return
	}
	c.listing, c.stale = &listing{time.Now(), make(chan struct{})}, false
	session, who := c.session, c.holder
	c.server.registry.running.Go(func() { c.list(c.server.registry.ctx, session, who) })
}

// list asks the given session and, if that has none or fails, a new one.
func (c *connection) list(ctx context.Context, session *sdk.ClientSession, who holder) {
	s := c.server
	var tools []Definition
	var err error
	if session != nil {
		tools, err = listAgain(ctx, session)
	}
	if session == nil || err != nil {
		session, tools, err = s.open(ctx, who, c.onToolsChanged)
	}

	s.mu.Lock()
	closed := c.closed
	s.mu.Unlock()
	if !closed {
		if err := s.report(who, tools, err); err != nil {
			s.registry.app.Logger().Error("A tool server's state could not be saved", "error", err)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	c.finishListing(session, tools, err)
}

func (c *connection) finishListing(session *sdk.ClientSession, tools []Definition, err error) {
	close(c.listing.done)
	c.listing, c.listedAt, c.err = nil, time.Now(), err
	c.setSession(session)
	switch {
	case c.closed:
		c.setSession(nil)
	case err != nil:
		c.retryLater()
	case c.stale: // the tools changed again meanwhile
		c.tools = tools
		c.timer.Reset(freshFor)
	default:
		c.tools = tools
		c.timer.Reset(checkEvery)
	}
}

// setSession closes the former session, which lets its calls finish first.
func (c *connection) setSession(session *sdk.ClientSession) {
	former := c.session
	if former == session {
		return
	}
	c.session = session
	if former != nil {
		go func() { _ = former.Close() }() // it is given up either way
	}
	if session != nil {
		go c.awaitEnd(session)
	}
}

// awaitEnd notices a session that ends by itself, as when its program dies.
func (c *connection) awaitEnd(session *sdk.ClientSession) {
	opened := time.Now()
	_ = session.Wait() // the next listing tells whether something is wrong
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.session != session {
		return
	}
	if time.Since(opened) > checkEvery {
		c.failures = 0
	}
	c.setSession(nil)
	c.retryLater()
}

func (c *connection) retryLater() {
	c.timer.Reset(min(250*time.Millisecond<<min(c.failures, 8), checkEvery))
	c.failures++
}

// onTimer keeps the record current, restarts a program that has died, and ends an idle session.
func (c *connection) onTimer() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if c.closed {
		return
	}
	c.timer.Reset(checkEvery)
	switch {
	case c.holder != common && c.calls == 0 && time.Since(c.usedAt) > idleTimeout:
		c.close()
	case c.holder == common, c.server.isProgram() && (c.session == nil || c.stale):
		c.refreshIfDue()
	}
}

// onToolsChanged takes a server's notification.
func (c *connection) onToolsChanged() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.server.markAllStale()
	c.refreshIfDue()
}

func (c *connection) close() {
	c.closed, c.err = true, errReconfigured
	c.timer.Stop()
	c.setSession(nil)
	if c.server.connections[c.holder] == c {
		delete(c.server.connections, c.holder)
	}
}
