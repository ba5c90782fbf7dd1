package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
)

const (
	pingInterval = 20 * time.Second
	// maxEnvelope has room for a long message together with its blocks.
	maxEnvelope = 4 << 20
	// refreshPause keeps a server that ends every connection from causing a flood.
	refreshPause = time.Second
)

type envelope struct {
	ID      string `json:"envelope_id"`
	Type    string
	Reason  string
	Payload json.RawMessage
}

type acknowledgement struct {
	ID      string `json:"envelope_id"`
	Payload any    `json:"payload,omitempty"`
}

// listener is one run of connections. The library's own Socket Mode client is not
// used: it retries by itself, where an admin could not see why.
type listener struct {
	*messenger
	inbox *bots.Inbox
	me    *slack.AuthTestResponse

	named   map[string]bool // people whose names have been asked for
	workers sync.WaitGroup
}

func (m *messenger) Listen(ctx context.Context, inbox *bots.Inbox) error {
	me, err := m.api.AuthTestContext(ctx)
	if err != nil {
		return setUpError("bot token", err)
	}
	if me.UserID == "" { // the library takes any JSON that names no error for success
		return errors.New("the API URL does not lead to Slack's API")
	}
	inbox.LacksScopes(missingScopes(me.Header))
	l := &listener{messenger: m, inbox: inbox, me: me, named: map[string]bool{}}
	defer l.workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		soonest := time.After(refreshPause)
		if err := l.connect(ctx); err != nil {
			return err
		}
		<-soonest
	}
}

func setUpError(token string, err error) error {
	if code := codeOf(err); code != "" {
		return fmt.Errorf("the %s was not accepted by Slack (%s)", token, code)
	}
	return translateError("cannot reach Slack", err)
}

// connect returns nil when Slack asks for a fresh connection, as it does every few hours.
func (l *listener) connect(ctx context.Context) error {
	_, address, err := l.api.StartSocketModeContext(ctx)
	if err != nil {
		return setUpError("app-level token", err)
	}
	dialing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	socket, _, err := websocket.Dial(dialing, address, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // the address holds a ticket
		}
		return fmt.Errorf("open the socket: %w", err)
	}
	defer socket.CloseNow() //nolint:errcheck // nothing is left to do with it
	socket.SetReadLimit(maxEnvelope)

	pinging, stop := context.WithCancel(ctx)
	defer stop()
	l.workers.Go(func() { keepAlive(pinging, socket) })

	for {
		var e envelope
		if err := wsjson.Read(ctx, socket, &e); err != nil {
			return fmt.Errorf("the connection to Slack broke: %w", err)
		}
		switch {
		case e.Type == "hello":
			l.inbox.Connected(bots.Identity{Name: "@" + l.me.User, Link: l.me.URL + "team/" + l.me.UserID})
		case e.Type == "disconnect" && e.Reason == "link_disabled":
			return errors.New("the Slack app has Socket Mode turned off")
		case e.Type == "disconnect":
			return nil
		case e.ID != "":
			answer, err := l.handle(ctx, e)
			if err != nil {
				return fmt.Errorf("store an event: %w", err)
			}
			if err := wsjson.Write(ctx, socket, acknowledgement{e.ID, answer}); err != nil {
				return fmt.Errorf("acknowledge an event: %w", err)
			}
		}
	}
}

// keepAlive closes a socket that no longer answers pings.
func keepAlive(ctx context.Context, socket *websocket.Conn) {
	for {
		select {
		case <-time.After(pingInterval):
		case <-ctx.Done():
			return
		}
		waiting, cancel := context.WithTimeout(ctx, pingInterval)
		err := socket.Ping(waiting)
		cancel()
		if err != nil {
			_ = socket.CloseNow() // its reader reports the fault
			return
		}
	}
}
