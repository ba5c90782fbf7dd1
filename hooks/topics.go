package hooks

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/subscriptions"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/live"
	"github.com/chatkeep/chatkeep/app/reply"
)

// bindTopics serves the chat/… realtime topics. PocketBase's own record events are
// unordered and unbounded, so each of these has one sender of its own.
func bindTopics(a *app.App) {
	watched := []string{chat.Sessions, chat.Messages, chat.Tasks, chat.Workspaces}
	publish := func(action string) func(*core.RecordEvent) error {
		return func(e *core.RecordEvent) error {
			a.Live.Publish(e.Context, action, e.Record)
			return e.Next()
		}
	}
	a.OnRecordAfterCreateSuccess(watched...).BindFunc(publish(live.Create))
	a.OnRecordAfterUpdateSuccess(watched...).BindFunc(publish(live.Update))
	a.OnRecordAfterDeleteSuccess(watched...).BindFunc(publish(live.Delete))

	a.OnRealtimeConnectRequest().BindFunc(func(e *core.RealtimeConnectRequestEvent) error {
		ctx, disconnect := context.WithCancel(e.Request.Context())
		defer disconnect()
		e.Request = e.Request.WithContext(ctx)
		e.Client = &subscriber{Client: &realtimeClient{Client: e.Client}, app: a, ctx: ctx, disconnect: disconnect, senders: map[string]func(){}}
		return e.Next()
	})
	// PocketBase would wait for ever on a reader that takes nothing.
	a.OnRealtimeMessageSend().BindFunc(func(e *core.RealtimeMessageEvent) error {
		control := http.NewResponseController(e.Response)
		return errors.Join(control.SetWriteDeadline(time.Now().Add(stalledReader)), e.Next(), control.SetWriteDeadline(time.Time{}))
	})
	a.OnRealtimeSubscribeRequest().BindFunc(func(e *core.RealtimeSubscribeRequestEvent) error {
		if err := e.Next(); err != nil {
			return err
		}
		if s, ok := e.Client.(*subscriber); ok {
			s.update()
		}
		return nil
	})
}

// subscriber is a realtime connection.
type subscriber struct {
	subscriptions.Client
	app        *app.App
	ctx        context.Context
	disconnect context.CancelFunc

	mu      sync.Mutex
	actor   chat.Actor        // whom the senders serve
	senders map[string]func() // by topic; each stops its sender and waits for it
}

func (s *subscriber) currentActor() chat.Actor { return chat.ActorOf(loginOf(s)) }

// update matches the senders to the client's topics. Each request restates all of
// them, and those that it had before must go on undisturbed.
func (s *subscriber) update() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	actor, topics := s.currentActor(), s.Subscriptions(topicPrefix)
	for topic, stop := range s.senders {
		if _, kept := topics[topic]; !kept || actor != s.actor {
			stop()
			delete(s.senders, topic)
		}
	}
	s.actor = actor

	for topic := range topics {
		if s.senders[topic] != nil {
			continue
		}
		ctx, cancel := context.WithCancel(s.ctx)
		var running sync.WaitGroup
		running.Go(func() { s.runSender(ctx, actor, topic) })
		s.senders[topic] = func() { cancel(); running.Wait() }
	}
}

// runSender hangs up after a failure: the client has missed something, and reconnecting mends that.
func (s *subscriber) runSender(ctx context.Context, actor chat.Actor, topic string) {
	err := s.serve(ctx, actor, topic)
	if err == nil || ctx.Err() != nil {
		return
	}
	if !isOrdinaryEnd(err) {
		name, _, _ := strings.Cut(topic, "?") // its options may hold a token
		s.app.Logger().Error("A realtime topic failed", "topic", name, "error", err)
	}
	s.disconnect()
}

// Discard stops the senders first, because it closes their channel.
func (s *subscriber) Discard() {
	s.disconnect()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stop := range s.senders {
		stop()
	}
	s.Client.Discard()
}

// serve never refuses a topic, because that would fail all of the client's.
func (s *subscriber) serve(ctx context.Context, actor chat.Actor, topic string) error {
	sendToAnyone := func(data []byte, err error) error {
		if err != nil {
			return err
		}
		return s.send(ctx, subscriptions.Message{Name: topic, Data: data})
	}
	checkLogin := func() error {
		if s.currentActor() != actor {
			return errLoginChanged
		}
		return nil
	}
	send := func(data []byte, err error) error { return sendToAnyone(data, errors.Join(err, checkLogin())) }

	name, _, _ := strings.Cut(topic, "?")
	if id, ok := strings.CutPrefix(name, "chat/tasks/"); ok {
		return s.app.Replies.Follow(ctx, actor, id, "", func(event reply.Event) error {
			switch {
			case event.Type == reply.Tick:
				return checkLogin()
			case event.Status == reply.Unknown: // the task may have gone with its reader's account
				return sendToAnyone(event.AppendJSON(nil))
			default:
				return send(event.AppendJSON(nil))
			}
		})
	}
	if name == "chat/me" || name == "chat/all" {
		return s.app.Live.Watch(ctx, actor, name == "chat/all", func(event live.Event) error { return send(json.Marshal(event)) })
	}
	return nil
}

// send is Client.Send, except that it can be cancelled.
func (s *subscriber) send(ctx context.Context, message subscriptions.Message) error {
	select {
	case s.Channel() <- message:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
