package responses

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/openai"
)

const (
	// socketLifetime is set by the Open Responses specification.
	socketLifetime = time.Hour
	// memoryCheckInterval is how long a message that waits can keep another request from its memory.
	memoryCheckInterval = 3 * time.Second
)

var errMemoryAwaited = &openai.Error{
	Status: http.StatusServiceUnavailable, Code: "server_busy",
	Message: "This message is too large to wait, since other requests need its memory. Send it again.",
}

// A Connection is a caller's WebSocket. Write may be called from several goroutines.
type Connection interface {
	Read(ctx context.Context) (message []byte, memory Memory, err error)
	Write(ctx context.Context, message []byte) error
	// Explain gives an error the form that it would have over HTTP.
	Explain(err error) *openai.Error
}

// Memory is what has been set aside for a message.
type Memory interface {
	Release()
	// IsAwaited reports whether another request waits for it.
	IsAwaited() bool
}

// message is one that a caller has sent.
type message struct {
	Memory
	body []byte
}

// socket serves one Connection, a response at a time. All but sequence belongs to the goroutine of serve.
type socket struct {
	*Service
	actor      access.Actor
	connection Connection

	// last is the newest response. Only this connection can follow it if it is not stored.
	last *Reader
	// ended is how last has ended. It is nil while last is in flight.
	ended   *Response
	streams chan streamed
	// waiting is a request that has come while a response was in flight.
	waiting *message
	steers  []*steer
	// sequence is the number of the last event of a response that was sent.
	sequence atomic.Int64
}

type streamed struct {
	response *Response
	err      error
}

// Serve answers a WebSocket's messages until it ends. As over HTTP, its replies then go on.
func (s *Service) Serve(ctx context.Context, actor access.Actor, connection Connection) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	messages := make(chan message)
	readerDone := make(chan struct{})
	go func() {
		defer close(readerDone)
		stop(readMessages(ctx, connection, messages))
	}()

	so := &socket{Service: s, actor: actor, connection: connection, streams: make(chan streamed, 1)}
	err := so.serve(ctx, messages)
	stop(err)
	<-readerDone
	so.close()
	return err
}

func readMessages(ctx context.Context, connection Connection, messages chan<- message) error {
	for {
		body, memory, err := connection.Read(ctx)
		if err != nil {
			return err
		}
		select {
		case messages <- message{memory, body}:
		case <-ctx.Done():
			memory.Release()
			return nil
		}
	}
}

func (s *socket) serve(ctx context.Context, messages <-chan message) (err error) {
	expired, checks := time.After(socketLifetime), time.Tick(memoryCheckInterval)
	for err == nil {
		select {
		case m := <-messages:
			err = s.take(ctx, m)
		case result := <-s.streams:
			err = s.goOn(ctx, result)
		case <-checks:
			err = s.giveBackMemory(ctx)
		case <-expired:
			return s.refuse(ctx, &openai.Error{
				Status: http.StatusBadRequest, Code: "websocket_connection_limit_reached",
				Message: "A connection lasts an hour. Open a new one.",
			})
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return err
}

// close is for a socket whose context has ended.
func (s *socket) close() {
	if s.isBusy() {
		<-s.streams
	}
	if s.waiting != nil {
		s.waiting.Release()
	}
	for _, queued := range s.takeSteers() {
		queued.end()
	}
}

func (s *socket) isBusy() bool { return s.last != nil && s.ended == nil }

// take returns an error only if the connection is of no more use, as do the methods that it calls.
func (s *socket) take(ctx context.Context, m message) error {
	switch {
	case gjson.GetBytes(m.body, "type").Str == "response.steer":
		return s.steer(ctx, m)
	case !s.isBusy():
		return s.respond(ctx, m)
	case s.waiting == nil:
		s.waiting = &m
		return nil
	default:
		m.Release()
		return s.refuse(ctx, &openai.Error{
			Status: http.StatusTooManyRequests, Code: "too_many_pending_responses",
			Message: "A connection runs one response, and lets one wait. Open another for more.",
		})
	}
}

// giveBackMemory refuses the large messages that wait, if other requests wait for their memory. They could
// hold it for an hour, and steering could wait for the very message that it keeps from being read.
func (s *socket) giveBackMemory(ctx context.Context) (err error) {
	if s.waiting != nil && s.waiting.IsAwaited() {
		s.waiting.Release()
		s.waiting, err = nil, s.refuse(ctx, errMemoryAwaited)
	}
	for _, queued := range s.takeSteers() {
		if queued.sent.IsAwaited() {
			err = errors.Join(err, s.failSteer(ctx, queued, errSteerTooLarge))
		} else {
			s.steers = append(s.steers, queued)
		}
	}
	return err
}

// goOn does what has waited for the end of a response.
func (s *socket) goOn(ctx context.Context, result streamed) error {
	if result.err != nil {
		s.last = nil
		if ctx.Err() == nil && !errors.Is(result.err, errUnsent) {
			_ = s.refuse(ctx, result.err) // the connection ends either way
		}
		return result.err
	}
	s.ended = result.response
	if s.ended.Status == failed {
		if err := s.forgetLast(ctx, errNotActive); err != nil {
			return err
		}
	}
	if err := s.applySteers(ctx); err != nil || s.waiting == nil || s.isBusy() {
		return err
	}
	m := *s.waiting
	s.waiting = nil
	if err := s.respond(ctx, m); err != nil {
		return err
	}
	return s.applySteers(ctx) // some is left if the request was about something else, and was refused
}

// respond answers a response.create.
func (s *socket) respond(ctx context.Context, m message) error {
	defer m.Release()
	a, err := readSocketRequest(m.body)
	follows := s.last != nil && a.request.Previous == s.last.ID()
	var next *Reader
	if err == nil {
		if follows {
			a.followsOwn, a.input = true, withSteers(a.input, s.steers)
		}
		next, err = s.create(ctx, s.actor, a)
	}

	switch {
	case err != nil && follows:
		return errors.Join(s.forgetLast(ctx, errNoSuccessor), s.refuse(ctx, err))
	case err != nil:
		return s.refuse(ctx, err)
	case !follows:
		if err := s.forgetLast(ctx, errNotActive); err != nil {
			return err
		}
	}
	s.stream(ctx, next)
	return nil
}

func readSocketRequest(body []byte) (*asked, error) {
	a := newAsked(openai.Try{Route: "websocket", Body: body})
	a.body.Require("type")
	a.body.OneOf("type", "response.create", "response.steer")
	a.body.Only("stream", "a WebSocket always streams", "true")
	a.body.Only("background", "a WebSocket has no background; its responses go on when it closes", "false")
	return a, a.readResponse()
}

// stream makes a new response the last, and sends its events. Any steering has gone into it.
func (s *socket) stream(ctx context.Context, next *Reader) {
	for _, applied := range s.takeSteers() {
		applied.end()
	}
	s.last, s.ended = next, nil
	go func() {
		var result streamed
		defer func() {
			if cause := recover(); cause != nil { // on this goroutine it would end every reply
				result.err = fmt.Errorf("stream a response: %v\n%s", cause, debug.Stack())
			}
			s.streams <- result
		}()
		result.response, result.err = next.stream(ctx, 0, socketSink{ctx, s})
	}()
}

// forgetLast also gives back the steering that was meant for it.
func (s *socket) forgetLast(ctx context.Context, why *openai.Error) error {
	s.last, s.ended = nil, nil
	return s.failSteers(ctx, why)
}
