package model

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

var (
	errEventTooLarge = errors.New("an event is too large")
	byteOrderMark    = []byte("\uFEFF")
)

// An eventScanner reads the data of server-sent events. Their names and ids are
// passed over, since all APIs repeat in the data whatever matters.
type eventScanner struct {
	lines   *bufio.Scanner
	limit   int
	data    []byte
	started bool
	// bare says that every line is an event's data, as in Ollama's streams.
	bare bool
}

// newEventScanner refuses any line, and any event's data, of more than limit bytes.
func newEventScanner(r io.Reader, limit int) *eventScanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, limit)
	lines.Split(newLineSplitter())
	return &eventScanner{lines: lines, limit: limit}
}

// next returns an event's data, which is valid until the next call, or io.EOF.
func (s *eventScanner) next() ([]byte, error) {
	s.data = s.data[:0]
	for s.lines.Scan() {
		line := s.lines.Bytes()
		if !s.started {
			s.started = true
			line = bytes.TrimPrefix(line, byteOrderMark)
		}
		if s.bare {
			return line, nil
		}
		if len(line) == 0 && len(s.data) > 0 {
			return s.event(), nil
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		if string(field) != "data" {
			continue
		}
		if len(s.data)+len(value) > s.limit {
			return nil, errEventTooLarge
		}
		s.data = append(s.data, bytes.TrimPrefix(value, []byte(" "))...)
		s.data = append(s.data, '\n')
	}

	err := s.lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, errEventTooLarge
	case err != nil:
		return nil, err
	case len(s.data) > 0: // some servers leave out the blank line after their last event
		return s.event(), nil
	default:
		return nil, io.EOF
	}
}

func (s *eventScanner) event() []byte { return s.data[:len(s.data)-1] }

// newLineSplitter ends a line at CR, LF or CRLF. It does not wait to see what follows
// a CR, and searches no byte twice, however slowly a long line arrives.
func newLineSplitter() bufio.SplitFunc {
	afterCR, searched := false, 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		if length := bytes.IndexAny(data[from:], "\r\n"); length >= 0 {
			end := from + length
			afterCR, searched = data[end] == '\r', 0
			return end + 1, data[start:end], nil
		}
		if !atEOF {
			searched = len(data)
			return 0, nil, nil
		}
		afterCR, searched = false, 0
		if len(data) == start {
			return start, nil, nil
		}
		return len(data), data[start:], nil
	}
}
