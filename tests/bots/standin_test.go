// Package bots tests the built binary against stand-ins for Telegram and Slack, which
// enforce the limits and give the errors that those services document.
package bots

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// said is a message to the bot.
type said struct {
	From, Text string
	// Group is empty in a direct chat. There, Aside leaves out the mention of the bot.
	Group, Thread string
	Aside         bool
	Files         []sharedFile
	// With has further fields of the messenger's message.
	With object
	// Edit makes it a new version of the last message.
	Edit bool
}

// sharedFile is a file that a person sends. Size, if set, is what the messenger claims.
type sharedFile struct {
	Name, Content string
	Size          int
}

// shown is a message from the bot.
type shown struct {
	ID, Room, Thread, Text string
	Thumbs                 []string
	// Choices are the values of the buttons of a request for approval.
	Choices []string
	// Body is the request that wrote it last.
	Body gjson.Result
}

// messenger is what the two stand-ins have in common.
type messenger interface {
	http.Handler
	base() *standIn
	// say returns the room, and the thread that a reply belongs in.
	say(said) (room, thread string)
	press(from string, message shown, value string)
}

type standIn struct {
	t *testing.T
	// Service is the channel's name, and Fields set a bot up.
	Service string
	Fields  harness.Fields
	// Post and Edit name methods; Limit is the length of a message.
	Post, Edit string
	Limit      int

	mu       sync.Mutex
	serial   int
	lastSaid any // the id of a person's last message
	messages []*shown
	// files are those that people have sent, by name, and pictures the bot's.
	files    map[string]string
	pictures []string
	// whispers are the answers to presses.
	whispers []string
	calls    map[string][]time.Time
	traps    []*trap
	buckets  map[string]time.Time
	// unconfirmed counts what the bot has yet to acknowledge, and handed what it was given.
	unconfirmed, handed int
	// deaf loses the bot's acknowledgements, and down answers as a broken gateway does.
	deaf, down bool
}

func (s *standIn) base() *standIn { return s }

func (s *standIn) serve(t *testing.T, handler http.Handler) (url string) {
	s.t, s.calls, s.buckets = t, map[string][]time.Time{}, map[string]time.Time{}
	s.files = map[string]string{}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func (s *standIn) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

func (s *standIn) await(what string, condition func() bool) {
	s.t.Helper()
	harness.Eventually(s.t, what, func() (holds bool) {
		s.locked(func() { holds = condition() })
		return holds
	})
}

// In returns the bot's messages in a thread, oldest first.
func (s *standIn) In(room, thread string) (list []shown) {
	s.locked(func() {
		for _, m := range s.messages {
			if m.Room == room && m.Thread == thread {
				list = append(list, *m)
			}
		}
	})
	return list
}

func (s *standIn) Calls(method string) (times []time.Time) {
	s.locked(func() { times = slices.Clone(s.calls[method]) })
	return times
}

func (s *standIn) find(room, id string) int {
	return slices.IndexFunc(s.messages, func(m *shown) bool { return m.Room == room && m.ID == id })
}

// download serves a file that a person has sent.
func (s *standIn) download(w http.ResponseWriter, r *http.Request, name string) {
	s.handle(w, r, "download", func(w http.ResponseWriter, o outcome) {
		content, found := s.files[name]
		switch {
		case o == blocked:
			http.Error(w, "no", http.StatusForbidden)
		case strings.HasPrefix(content, "http://"):
			http.Redirect(w, r, content, http.StatusFound)
		case found:
			_, _ = io.WriteString(w, content)
		default:
			http.NotFound(w, r)
		}
	})
}

// withinRate allows a request every gap, and a short burst as the services do.
func (s *standIn) withinRate(key string, gap time.Duration) bool {
	const burst = 3
	full := s.buckets[key]
	if time.Until(full) > burst*gap {
		s.t.Errorf("the bot broke the rate limit of %s", key)
		return false
	}
	s.buckets[key] = time.Now().Add(max(time.Until(full), 0) + gap)
	return true
}

// outcome is what a trap does to a request.
type outcome int

const (
	lost       outcome = iota + 1 // it hangs, and has no effect
	unanswered                    // it hangs after its effect
	cutOff                        // the connection breaks after its effect
	slow                          // its answer takes a second
	throttled                     // 429, with a pause of throttlePause
	blocked                       // the bot may not write there
)

const throttlePause = 3 * time.Second

type trap struct {
	method  string
	nth     int
	outcome outcome
	sprung  bool
}

// Trap catches the nth call of a method, counting from 1. It returns a wait for that call.
func (s *standIn) Trap(method string, nth int, o outcome) (await func()) {
	t := &trap{method: method, nth: nth, outcome: o}
	s.locked(func() { s.traps = append(s.traps, t) })
	return func() {
		s.t.Helper()
		s.await("a call of "+method, func() bool { return t.sprung })
	}
}

// handle runs answer under the lock, unless a trap is in the way, and sends what it writes.
func (s *standIn) handle(w http.ResponseWriter, r *http.Request, method string, answer func(http.ResponseWriter, outcome)) {
	recorded := httptest.NewRecorder()
	var o outcome
	s.locked(func() {
		s.calls[method] = append(s.calls[method], time.Now())
		for _, t := range s.traps {
			if t.method == method && t.nth == len(s.calls[method]) {
				o, t.sprung = t.outcome, true
			}
		}
		if s.down {
			http.Error(recorded, "<h1>Bad gateway for "+r.URL.Path+"</h1>", http.StatusBadGateway)
		} else if o != lost {
			answer(recorded, o)
		}
	})
	switch o {
	case lost, unanswered:
		<-r.Context().Done()
	case cutOff:
		panic(http.ErrAbortHandler)
	case slow:
		time.Sleep(time.Second)
		fallthrough
	default:
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = recorded.Body.WriteTo(w)
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
