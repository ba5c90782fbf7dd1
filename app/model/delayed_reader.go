package model

import (
	"io"
	"time"
)

// backlog is the size of a read that suggests that more is waiting.
const backlog = 2 << 10

// delayedReader lets a stream's chunks collect for as long as its caller can wait.
// Being woken for a token costs a busy server more than all it then does with it.
type delayedReader struct {
	body  io.Reader
	delay func() time.Duration // may be nil
	// drained says that the last read took all there was.
	drained bool
}

func (r *delayedReader) Read(p []byte) (int, error) {
	if r.drained && r.delay != nil {
		time.Sleep(r.delay())
	}
	n, err := r.body.Read(p)
	r.drained = n < min(backlog, len(p))
	return n, err
}
