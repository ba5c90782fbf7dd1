package realtime

import (
	"context"
	"sync"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/quota"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// connection runs a sender for each of a client's chat/… topics.
type connection struct {
	subscriptions.Client
	app        *app.App
	queries    *quota.Quota
	ctx        context.Context
	disconnect context.CancelFunc

	mu      sync.Mutex
	actor   access.Actor      // whom the senders serve
	senders map[string]func() // by topic; each stops its sender and waits for it
	// stopWatching is set while the connection has a login.
	stopWatching func()
}

func (h handlers) openConnection(e *core.RealtimeConnectRequestEvent) error {
	ctx, disconnect := context.WithCancel(e.Request.Context())
	defer disconnect()
	e.Request = e.Request.WithContext(ctx)
	e.Client = &connection{
		Client:     &client{Client: e.Client},
		app:        h.app,
		queries:    h.queries,
		ctx:        ctx,
		disconnect: disconnect,
		senders:    map[string]func(){},
	}
	return e.Next()
}

func updateSenders(e *core.RealtimeSubscribeRequestEvent) error {
	if err := e.Next(); err != nil {
		return err
	}
	if c, ok := e.Client.(*connection); ok {
		c.update()
	}
	return nil
}

func (c *connection) currentActor() access.Actor { return access.ActorOf(loginOf(c)) }

// update matches the senders to the client's topics. Each request restates all of
// them, and those that it had before must go on undisturbed.
func (c *connection) update() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	c.watchLogin()
	actor := c.currentActor()
	topics := c.Subscriptions(topicPrefix)
	for topic, stop := range c.senders {
		if _, kept := topics[topic]; !kept || actor != c.actor {
			stop()
			delete(c.senders, topic)
		}
	}
	c.actor = actor

	for topic := range topics {
		if c.senders[topic] == nil {
			c.senders[topic] = c.start(sender{connection: c, actor: actor, topic: topic})
		}
	}
}

// start runs a sender in the background. If that fails, the connection is closed: the client
// has missed something, and catches up when it connects again.
func (c *connection) start(s sender) (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	var running sync.WaitGroup
	running.Go(func() {
		err := s.run(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if !httpx.IsOrdinaryEnd(err) {
			c.app.Logger().Error("A realtime topic failed", "topic", topicName(s.topic), "error", err)
		}
		c.disconnect()
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// Discard stops the senders first, because it closes their channel.
func (c *connection) Discard() {
	c.disconnect()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, stop := range c.senders {
		stop()
	}
	c.Client.Discard()
}
