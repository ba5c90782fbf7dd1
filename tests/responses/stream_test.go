package responses

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// stream is one connection, with the events that it has brought.
type stream struct {
	t      *testing.T
	lines  *bufio.Reader
	hangUp context.CancelFunc
	events []h.JSON
	text   string
}

func (w *world) stream(input any, more ...h.Fields) *stream {
	w.t.Helper()
	return w.open(http.MethodPost, route, w.body(input, append(more, h.Fields{"stream": true})...))
}

func (w *world) replay(id string) *stream {
	w.t.Helper()
	return w.open(http.MethodGet, route+"/"+id+"?stream=true", nil)
}

// resume opens a stream that goes on from another, and has its events.
func (w *world) resume(broken *stream) *stream {
	w.t.Helper()
	last := broken.events[len(broken.events)-1].Num("sequence_number")
	s := w.open(http.MethodGet, fmt.Sprintf("%s/%s?stream=true&starting_after=%d", route, broken.id(), last), nil)
	s.events, s.text = broken.events, broken.text
	return s
}

func (w *world) open(method, path string, body any) *stream {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), h.Patience)
	w.t.Cleanup(cancel)
	request, err := w.key.Request(ctx, method, path, body)
	if err != nil {
		w.t.Fatal(err)
	}
	answer, err := http.DefaultClient.Do(request) //nolint:bodyclose // ending ctx closes it
	if err != nil {
		w.t.Fatal(err)
	}
	if answer.StatusCode != http.StatusOK || answer.Header.Get("Content-Type") != "text/event-stream" {
		refusal, _ := io.ReadAll(answer.Body)
		w.t.Fatalf("%s %s answered %d: %s", method, path, answer.StatusCode, refusal)
	}
	return &stream{t: w.t, lines: bufio.NewReader(answer.Body), hangUp: cancel}
}

// read takes the next event. It returns io.EOF only if the stream has ended cleanly.
func (s *stream) read() error {
	s.t.Helper()
	var name string
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return err
		}
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		if field == "event" {
			name = value
		}
		if field != "data" || value == "[DONE]" {
			continue
		}
		event := h.JSON{Result: gjson.Parse(value)}
		if !gjson.Valid(value) || event.Str("type") != name {
			s.t.Fatalf("an event named %q has the data %s", name, value)
		}
		if name == "response.output_text.delta" {
			s.text += event.Str("delta")
		}
		s.events = append(s.events, event)
		return nil
	}
}

func (s *stream) until(what string, condition func() bool) *stream {
	s.t.Helper()
	for !condition() {
		if err := s.read(); err != nil {
			s.t.Fatalf("waiting for %s: %v, after %v", what, err, s.events)
		}
	}
	return s
}

func (s *stream) untilText(text string) *stream {
	s.t.Helper()
	return s.until("the text "+text, func() bool { return s.text == text })
}

func (s *stream) untilEvent(kind string) *stream {
	s.t.Helper()
	return s.until(kind, func() bool { return len(s.events) > 0 && s.events[len(s.events)-1].Str("type") == kind })
}

func (s *stream) drain() (err error) {
	s.t.Helper()
	for err == nil {
		err = s.read()
	}
	return err
}

// broken checks that the stream is cut off in a way that no client can take for its end.
func (s *stream) broken() *stream {
	s.t.Helper()
	if err := s.drain(); errors.Is(err, io.EOF) || isTerminal(s.events[len(s.events)-1]) {
		s.t.Fatalf("the stream looks complete: %v, after %v", err, s.events)
	}
	return s
}

// end reads to the end, checks all events against the format, and returns the final response.
func (s *stream) end() h.JSON {
	s.t.Helper()
	if err := s.drain(); !errors.Is(err, io.EOF) {
		s.t.Fatalf("the stream broke: %v, after %v", err, s.events)
	}
	return checkEvents(s.t, s.events)
}

func (s *stream) id() string { return s.events[0].Str("response.id") }

// wantReplay checks that an ended stream is replayed byte for byte, and that a GET has its response.
func (w *world) wantReplay(s *stream) {
	w.t.Helper()
	again := w.replay(s.id())
	final := again.end()
	for i, event := range s.events {
		if i >= len(again.events) || again.events[i].Raw != event.Raw {
			w.t.Fatalf("event %d was %s, and the replay has %v", i, event.Raw, again.events)
		}
	}
	wantSame(w.t, "the stored response", w.key.Get(route+"/"+s.id()).OK().JSON, final)
}
