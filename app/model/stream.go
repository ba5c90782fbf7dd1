package model

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tidwall/gjson"
)

const (
	defaultStallTimeout = 5 * time.Minute
	// usageWait is how long a finished reply waits for its token counts.
	usageWait = 2 * time.Second
	// closeWait is how long the server gets to end its answer, which frees the connection for another call.
	closeWait = 50 * time.Millisecond
	// maxSilentBytes is how much of a stream may be read without yielding any of the
	// reply. That bounds one event, and also comments and empty events without end.
	maxSilentBytes = 8 << 20
)

var errStalled = errors.New("stalled")

// lenient lets through half characters, which a joiner completes from the next chunk.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A call is the state of one streamed reply, in either API.
type call struct {
	*endpoint
	out      *output
	result   Result
	finished bool // the model said so; what follows cannot fail the call

	// watchdog ends the call when the model goes quiet. Only text, reasoning and
	// the finish reset it: keep-alives come from proxies and queues too.
	watchdog   *time.Timer
	deadline   time.Time // of the watchdog
	maxSilence time.Duration
	// silent counts the bytes read since the reply last grew.
	silent int
}

// boundedStream is a call's stream, which fails once maxSilentBytes have been read without any of the reply.
type boundedStream struct {
	call *call
	body io.Reader
}

func (s boundedStream) Read(p []byte) (int, error) {
	if s.call.silent >= maxSilentBytes {
		return 0, errEventTooLarge
	}
	n, err := s.body.Read(p)
	s.call.silent += n
	return n, err
}

// An eventReader takes in one event of an API's stream, and reports whether it was the last.
type eventReader func(c *call, data []byte) (last bool, err error)

// stream sends a request and reads the reply to its end.
func (e *endpoint) stream(
	ctx context.Context, path string, request object, read eventReader, out *output,
) (Result, error) {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c := &call{endpoint: e, out: out, maxSilence: cmp.Or(e.provider.StallTimeout, defaultStallTimeout)}
	c.watchdog = time.AfterFunc(c.maxSilence, func() { cancel(errStalled) })
	defer c.watchdog.Stop()
	c.deadline = time.Now().Add(c.maxSilence)

	body, err := e.open(watched, path, request)
	if err == nil {
		defer body.Close()
		err = c.readEvents(&delayedReader{body: body, delay: e.provider.ReadDelay}, read)
	}
	if c.finished {
		out.flush()
		return c.result, nil
	}
	failure, ok := errors.AsType[*Error](err)
	if ok && failure.Fault == Broken && errors.Is(context.Cause(watched), errStalled) {
		err = e.fail(Broken, fmt.Sprintf("The model sent nothing for %s.", c.maxSilence))
	}
	return Result{Usage: c.result.Usage}, orContextError(ctx, err)
}

// readEvents returns why the events stopped, which matters only if the model had not finished.
func (c *call) readEvents(body io.Reader, read eventReader) error {
	peeker := bufio.NewReaderSize(body, 1)
	first, err := peeker.Peek(1)
	if err != nil {
		return c.cutShort(err)
	}
	if first[0] == '{' || first[0] == '[' || first[0] == '<' { // JSON or a web page
		return c.notAStream(peeker)
	}

	events := newEventScanner(boundedStream{c, peeker}, maxSilentBytes)
	for {
		data, err := events.next()
		if err != nil {
			return c.cutShort(err)
		}
		last, err := read(c, data)
		if err != nil {
			return err
		}
		if last {
			c.watchdog.Reset(closeWait)
			_, _ = io.Copy(io.Discard, peeker)
			return c.cutShort(nil)
		}
	}
}

func (c *call) cutShort(cause error) error {
	if errors.Is(cause, errEventTooLarge) {
		const words = "The model sent over %d MB in one event, or without any text."
		return c.fail(Refused, fmt.Sprintf(words, maxSilentBytes>>20))
	}
	if cause == nil || errors.Is(cause, io.EOF) {
		return c.fail(Broken, "The model's stream ended before the reply was finished.")
	}
	return c.fail(Broken, fmt.Sprintf("The connection to the model broke: %v", cause))
}

func (c *call) notAStream(body io.Reader) error {
	answer, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // a part of it is enough
	if parseReport(answer).json.Get("error").Type != gjson.Null {
		return c.streamError(answer)
	}
	return c.fail(Refused, "The answer is not a stream of events. "+checkURL)
}

// decode fails the call on an event that it cannot read: skipping one could leave a hole in the text.
func (c *call) decode(data []byte, event any) error {
	if err := json.Unmarshal(data, event, lenient); err != nil && !isBlank(string(data)) {
		beginning := string(data[:min(len(data), maxErrorBody)])
		return c.fail(Broken, "The model sent an event that cannot be read: "+beginning)
	}
	return nil
}

// write passes on the next piece of the reply.
func (c *call) write(text, reasoning fragment) {
	if len(text) == 0 && len(reasoning) == 0 {
		return
	}
	// Time that the caller takes is not the model's silence.
	c.watchdog.Stop()
	if c.out.write(text, reasoning) {
		c.deadline = time.Now().Add(c.maxSilence)
		c.silent = 0
	}
	c.watchdog.Reset(time.Until(c.deadline))
}

func (c *call) finish() {
	if c.finished {
		return
	}
	c.finished = true
	c.maxSilence = usageWait
	c.deadline = time.Now().Add(c.maxSilence)
	c.watchdog.Reset(c.maxSilence)
}
