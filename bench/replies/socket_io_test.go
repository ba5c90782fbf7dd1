package replies

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/bench/measure"
)

// A packet of Socket.IO 5 begins with the digit of its type in Engine.IO 4, and a message then with its own.
const (
	packetOpen    = "0"
	packetPing    = "2"
	packetPong    = "3"
	packetConnect = "40"
	packetEvent   = "42"
	packetAck     = "43"
)

// acknowledged is the name under which an acknowledgement comes among the events.
const acknowledged = "(acknowledged)"

type socketEvent struct {
	name string
	data gjson.Result
}

// socket is as much of a Socket.IO client as Open WebUI's page needs: one namespace, over a WebSocket.
type socket struct {
	id   string
	conn *websocket.Conn
	// events is closed when the connection ends, and err then says why.
	events chan socketEvent
	err    error
}

// dialSocket connects until ctx ends. Like a browser, it offers compression.
func dialSocket(ctx context.Context, url string, auth any) (*socket, error) {
	options := &websocket.DialOptions{CompressionMode: websocket.CompressionContextTakeover}
	conn, _, err := websocket.Dial(ctx, url+"?EIO=4&transport=websocket", options) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	// There is room for all of a reply, so that pings are answered while nobody takes the events.
	s := &socket{conn: conn, events: make(chan socketEvent, 1000)}
	if err := s.greet(ctx, auth); err != nil {
		return nil, errors.Join(err, conn.CloseNow())
	}
	go s.receive(ctx)
	return s, nil
}

func (s *socket) greet(ctx context.Context, auth any) error {
	if _, err := s.expect(ctx, packetOpen); err != nil {
		return err
	}
	if err := s.send(ctx, packetConnect, auth); err != nil {
		return err
	}
	answer, err := s.expect(ctx, packetConnect)
	s.id = gjson.Get(answer, "sid").Str
	return err
}

func (s *socket) expect(ctx context.Context, kind string) (payload string, err error) {
	_, packet, err := s.conn.Read(ctx)
	if err != nil {
		return "", err
	}
	payload, ok := strings.CutPrefix(string(packet), kind)
	if !ok {
		return "", fmt.Errorf("got the packet %s, want one of type %s", packet, kind)
	}
	return payload, nil
}

func (s *socket) receive(ctx context.Context) {
	defer close(s.events)
	for {
		_, data, err := s.conn.Read(ctx)
		if err != nil {
			s.err = err
			return
		}
		switch packet := string(data); {
		case packet == packetPing:
			_ = s.conn.Write(ctx, websocket.MessageText, []byte(packetPong)) // the next read fails too
		case strings.HasPrefix(packet, packetEvent):
			s.events <- socketEvent{gjson.Get(packet[2:], "0").Str, gjson.Get(packet[2:], "1")}
		case strings.HasPrefix(packet, packetAck):
			s.events <- socketEvent{name: acknowledged}
		}
	}
}

func (s *socket) send(ctx context.Context, kind string, payload any) error {
	return s.conn.Write(ctx, websocket.MessageText, append([]byte(kind), measure.Must(json.Marshal(payload))...))
}

func (s *socket) emit(ctx context.Context, name string, data any) error {
	return s.send(ctx, packetEvent, []any{name, data})
}

// ask emits an event that the server is to acknowledge. Only one may be awaited at a time.
func (s *socket) ask(ctx context.Context, name string, data any) error {
	return s.send(ctx, packetEvent+"0", []any{name, data})
}
