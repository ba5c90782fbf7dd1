package replies

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000, DisableCompression: true}}

// reading is what one reader got of one reply.
type reading struct {
	script *script
	handle string // by which the contestant knows the reply
	// asked is when the reply was requested, and ended when its stream said that it was over.
	asked, ended time.Duration
	bytes        int
	// arrivals is when each token came.
	arrivals []time.Duration
	err      error
}

func fetch(request *http.Request, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s: %s", request.URL.Path, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

// take checks every byte of a stream against the script. It does no more than look
// for the text field, because the readers share the machine with the contestant.
func (r *reading) take(stream io.ReadCloser, err error) {
	if r.err = err; err != nil {
		return
	}
	defer stream.Close()
	r.arrivals = make([]time.Duration, 0, len(r.script.sentAt))
	marker, lines := []byte(`"text":`), bufio.NewScanner(stream)
	var text []byte
	for lines.Buffer(nil, 1<<22); lines.Scan(); {
		line, at := lines.Bytes(), now()
		if bytes.HasPrefix(line, []byte(`data: {"id":"chatcmpl`)) { // the model's own chunks
			marker = []byte(`"content":`)
		}
		for _, rest, found := bytes.Cut(line, marker); found; _, rest, found = bytes.Cut(rest, marker) {
			text, err = jsontext.AppendUnquote(text[:0], leadingString(rest))
			if err != nil || !strings.HasPrefix(r.script.text[r.bytes:], string(text)) {
				r.err = fmt.Errorf("%s has wrong text after %d bytes", r.script.prompt, r.bytes)
				return
			}
			r.bytes += len(text)
			for len(r.arrivals) < len(r.script.ends) && r.script.ends[len(r.arrivals)] <= r.bytes {
				r.arrivals = append(r.arrivals, at)
			}
		}
		if bytes.Contains(line, []byte(`"type":"done"`)) || bytes.HasSuffix(line, []byte("[DONE]")) {
			break
		}
	}
	if r.bytes < len(r.script.text) {
		r.err = fmt.Errorf("%s ended after %d bytes: %w", r.script.prompt, r.bytes, errors.Join(io.ErrUnexpectedEOF, lines.Err()))
	}
}

// leadingString returns the JSON string that data begins with, in its quotes.
func leadingString(data []byte) []byte {
	for i := 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return data[:i+1]
		}
	}
	return data
}

// load is a number of replies at once.
type load struct {
	replies, tokens int
	pace            time.Duration
	// ramp spreads the replies' starts.
	ramp time.Duration
}

// run starts the load's replies and reads each to its end.
func (l load) run(ctx context.Context, m *model, c contestant) []*reading {
	readings := make([]*reading, l.replies)
	for i := range readings {
		readings[i] = &reading{script: m.script(l.tokens, l.pace)}
	}
	var readers sync.WaitGroup
	for i, r := range readings {
		readers.Go(func() {
			time.Sleep(l.ramp * time.Duration(i) / time.Duration(l.replies))
			r.asked = now()
			handle, stream, err := c.begin(ctx, r.script.prompt)
			r.handle = handle
			r.take(stream, err)
			r.ended = now()
		})
	}
	readers.Wait()
	return readings
}

// reread reads the same replies again from their beginnings, for at most patience.
func reread(ctx context.Context, c contestant, earlier []*reading, patience time.Duration) []*reading {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	readings := make([]*reading, len(earlier))
	var readers sync.WaitGroup
	for i, old := range earlier {
		readings[i] = &reading{script: old.script}
		readers.Go(func() {
			readings[i].take(c.again(ctx, old.handle))
		})
	}
	readers.Wait()
	return readings
}
