package harness

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Realtime is a connection to PocketBase's realtime API, which collects all that it is sent.
type Realtime struct {
	client *Client
	id     string
	source *eventSource

	ended, stalled atomic.Bool

	mu     sync.Mutex
	events map[string][]JSON
}

// Realtime connects and subscribes to topics, which must succeed.
func (c *Client) Realtime(topics ...string) *Realtime {
	c.t.Helper()
	source, err := c.openEvents("/api/realtime", "")
	if err != nil {
		c.t.Fatal(err)
	}
	r := &Realtime{client: c, source: source, events: map[string][]JSON{}}
	go r.collect()
	r.id = r.Await("PB_CONNECT", nil).Str("clientId")
	r.Subscribe(topics...).OK()
	return r
}

func (r *Realtime) collect() {
	for !r.stalled.Load() {
		event, err := r.source.next()
		if err != nil {
			r.ended.Store(true)
			return
		}
		r.mu.Lock()
		r.events[event.Name] = append(r.events[event.Name], event.JSON)
		r.mu.Unlock()
	}
}

// Subscribe replaces the connection's topics.
func (r *Realtime) Subscribe(topics ...string) Response {
	r.client.t.Helper()
	return r.SubscribeAs(r.client, topics...)
}

// SubscribeAs is Subscribe with another login than the one that connected.
func (r *Realtime) SubscribeAs(user *Client, topics ...string) Response {
	user.t.Helper()
	return user.Post("/api/realtime", Fields{"clientId": r.id, "subscriptions": topics})
}

// Close drops the connection.
func (r *Realtime) Close() { r.source.close() }

// Stall stops reading after the next event, and leaves the connection open.
func (r *Realtime) Stall() { r.stalled.Store(true) }

// Ended reports whether the connection is over.
func (r *Realtime) Ended() bool { return r.ended.Load() }

// Events returns what a topic has carried so far.
func (r *Realtime) Events(topic string) []JSON {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events[topic])
}

// Await returns a topic's first event, past or future, that has the given
// values at the given paths, such as {"action": "delete", "record.id": id}.
func (r *Realtime) Await(topic string, want map[string]string) (found JSON) {
	r.client.t.Helper()
	Eventually(r.client.t, "an event on "+topic, func() bool {
		return slices.ContainsFunc(r.Events(topic), func(event JSON) bool {
			for path, value := range want {
				if event.Str(path) != value {
					return false
				}
			}
			found = event
			return true
		})
	})
	return found
}

// Shown is what the events of a task's topic add up to so far.
func (r *Realtime) Shown(topic string) Shown {
	var shown Shown
	for _, event := range r.Events(topic) {
		shown.Apply(event)
	}
	return shown
}
