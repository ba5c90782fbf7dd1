package harness

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Event is a server-sent event. Its JSON is the data.
type Event struct {
	JSON
	ID, Name string
}

// An eventSource is one connection that carries events.
type eventSource struct {
	lines *bufio.Reader
	close context.CancelFunc
}

func (c *Client) openEvents(path, cursor string) (*eventSource, error) {
	ctx, cancel := context.WithCancel(c.t.Context())
	defer time.AfterFunc(Patience, cancel).Stop()
	req, err := c.Request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	if cursor != "" {
		req.Header.Set("Last-Event-ID", cursor)
	}
	res, err := cmp.Or(c.via, httpClient).Do(req) //nolint:bodyclose // ending ctx closes it
	if err != nil {
		return nil, err
	}
	if res.StatusCode != http.StatusOK {
		defer cancel()
		body, _ := io.ReadAll(res.Body)
		return nil, fmt.Errorf("GET %s answered %d: %s", path, res.StatusCode, body)
	}
	return &eventSource{lines: bufio.NewReader(res.Body), close: cancel}, nil
}

func (s *eventSource) next() (Event, error) {
	var event Event
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return Event{}, err
		}
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		switch value = strings.TrimPrefix(value, " "); {
		case field == "id":
			event.ID = value
		case field == "event":
			event.Name = value
		case field == "data":
			event.Result = gjson.Parse(value)
		case line == "\n" && event.Exists():
			return event, nil
		}
	}
}

// Shown is what a reader holds of a reply.
type Shown struct {
	Text, Reasoning, Notice string
	// Snapshots counts how often the text was replaced.
	Snapshots int
	// Calls has the latest version of each tool call, by its id.
	Calls map[string]JSON
	// Done is the last event, once it has come.
	Done JSON
}

// Apply takes in one of a reply's events.
func (s *Shown) Apply(event JSON) {
	switch event.Str("type") {
	case "snapshot":
		s.Text, s.Reasoning = event.Str("text"), event.Str("reasoning")
		s.Snapshots++
	case "delta":
		s.Text += event.Str("text")
		s.Reasoning += event.Str("reasoning")
		s.Notice = ""
	case "notice":
		s.Notice = event.Str("detail")
	case "tool":
		if s.Calls == nil {
			s.Calls = map[string]JSON{}
		}
		s.Calls[event.Str("call.id")] = event.At("call")
	case "done":
		s.Done = event
	}
}

// Stream follows a reply over SSE. It reads only when asked to.
type Stream struct {
	Shown
	// Cursor is the id of the latest event.
	Cursor string

	client *Client
	task   string
	source *eventSource
}

// Stream connects to a task's stream.
func (c *Client) Stream(task string) *Stream {
	c.t.Helper()
	s := c.NewStream(task)
	s.Reconnect()
	return s
}

// Reconnect drops the connection and makes another, from Cursor.
func (s *Stream) Reconnect() {
	s.client.t.Helper()
	if err := s.TryReconnect(); err != nil {
		s.client.t.Fatal(err)
	}
}

// TryReconnect is Reconnect for other goroutines, and for a server that may be down.
func (s *Stream) TryReconnect() (err error) {
	s.Close()
	s.source, err = s.client.openEvents("/api/chat/tasks/"+s.task+"/stream", s.Cursor)
	return err
}

// NewStream returns a task's stream without connecting to it.
func (c *Client) NewStream(task string) *Stream { return &Stream{client: c, task: task} }

// Close drops the connection.
func (s *Stream) Close() {
	if s.source != nil {
		s.source.close()
	}
}

// Read takes in the next event. The error is io.EOF only if the server ended the stream cleanly.
func (s *Stream) Read() (Event, error) {
	defer time.AfterFunc(Patience, s.source.close).Stop()
	event, err := s.source.next()
	if event.ID != "" {
		s.Cursor = event.ID
	}
	s.Apply(event.JSON)
	return event, err
}

// Until reads until condition holds.
func (s *Stream) Until(condition func() bool) {
	s.client.t.Helper()
	for !condition() {
		if _, err := s.Read(); err != nil {
			s.client.t.Fatalf("the stream ended (%v) with text %.200q, notice %q and %.400s", err, s.Text, s.Notice, s.Done.Raw)
		}
	}
}

// UntilText reads until the text is exactly want.
func (s *Stream) UntilText(want string) {
	s.client.t.Helper()
	s.Until(func() bool { return len(s.Text) >= len(want) })
	if s.Text != want {
		s.client.t.Fatalf("the stream shows %q, want %q", s.Text, want)
	}
}

// UntilDone reads to the end, and returns the status that the task ended with.
func (s *Stream) UntilDone() string {
	s.client.t.Helper()
	s.Until(func() bool { return s.Done.Exists() })
	return s.Done.Str("status")
}
