package responses

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

func (s *socket) refuse(ctx context.Context, cause error) error {
	failure := reworded(*s.connection.Explain(cause))
	return s.send(ctx, map[string]any{"type": "error", "status": failure.Status, "error": failure})
}

func (s *socket) send(ctx context.Context, event any) error {
	data, err := json.Marshal(event, encoding)
	if err != nil {
		return fmt.Errorf("encode an event: %w", err)
	}
	return s.connection.Write(ctx, data)
}

var errUnsent = errors.New("an event could not be sent")

// socketSink sends each server-sent event's data as a message.
type socketSink struct {
	ctx    context.Context
	socket *socket
}

func (s socketSink) Send(frames []byte) error {
	for frame := range bytes.SplitSeq(frames, []byte("\n\n")) {
		name, data, isEvent := bytes.Cut(frame, []byte("\ndata: "))
		// Clients take an error for the end of a turn, and would take the response.failed behind it for the next.
		if !isEvent || string(name) == "event: error" {
			continue
		}
		if err := s.socket.connection.Write(s.ctx, data); err != nil {
			return errors.Join(errUnsent, err)
		}
		s.socket.sequence.Store(gjson.GetBytes(data, "sequence_number").Int())
	}
	return nil
}

// KeepAlive has nothing to do, since a WebSocket has pings of its own.
func (socketSink) KeepAlive() error { return nil }
