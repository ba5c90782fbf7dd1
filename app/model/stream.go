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
	"slices"
	"strings"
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

// A reader takes in the events of one stream of its API.
type reader interface {
	// read reports whether the event was the last.
	read(c *call, event gjson.Result) (last bool, err error)
	// verbatim is what has to come back with the stream's tool calls.
	verbatim() any
}

// A call is the state of one streamed reply, in any API.
type call struct {
	*endpoint
	reader reader
	out    *output
	result Result
	// started says that some of the reply has come, and finished that the model has ended it.
	// What follows then cannot fail the call.
	started, finished bool

	offersTools   bool // without tools, nothing has to be kept to be sent back
	calls         []*partialCall
	argumentBytes int
	isCutOff      bool
	counted       bool // the latest chunk had a count of tokens, if only of none, and no choice
	sources       sources

	// watchdog ends the call when the model goes quiet. Only its own work
	// resets it: keep-alives come from proxies and queues too.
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

// run sends a request and reads the reply to its end.
func (c *call) run(ctx context.Context, path string, request object) (Result, error) {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c.maxSilence = cmp.Or(c.provider.StallTimeout, defaultStallTimeout)
	c.watchdog = time.AfterFunc(c.maxSilence, func() { cancel(errStalled) })
	defer c.watchdog.Stop()
	c.deadline = time.Now().Add(c.maxSilence)

	body, err := c.open(watched, path, request)
	if err == nil {
		defer body.Close()
		err = c.readEvents(&delayedReader{body: body, delay: c.provider.ReadDelay})
	}
	if c.finished {
		c.result.ToolCalls = c.wholeCalls()
		c.out.flush(len(c.calls) > 0)
		return c.result, nil
	}

	failure := asError(err)
	if failure != nil && failure.Fault == Broken && errors.Is(context.Cause(watched), errStalled) {
		err = c.fail(Broken, fmt.Sprintf("The model sent nothing for %s.", c.maxSilence))
	}
	if failure != nil && c.started && !saysFiltered().MatchString(failure.report) {
		failure.report = "" // the request was taken, so none of it is to blame
	}
	c.result.FinishReason, c.result.Explanation = "", ""
	return c.result, orContextError(ctx, err)
}

// readEvents returns why the events stopped, which matters only if the model had not finished.
func (c *call) readEvents(body io.Reader) error {
	peeker := bufio.NewReaderSize(body, 1)
	first, err := peeker.Peek(1)
	if err != nil {
		return c.cutShort(err)
	}
	_, isOllama := c.reader.(*ollamaReader)
	bare := isOllama && first[0] == '{'
	if !bare && (first[0] == '{' || first[0] == '[' || first[0] == '<') { // JSON or a web page
		return c.notAStream(peeker)
	}

	events := newEventScanner(boundedStream{c, peeker}, maxSilentBytes)
	events.bare = bare
	for {
		data, err := events.next()
		if err != nil {
			return c.cutShort(err)
		}
		last, err := c.readEvent(data)
		if err != nil || c.isCutOff {
			return cmp.Or(err, c.cutShort(nil))
		}
		if last {
			c.watchdog.Reset(closeWait)
			_, _ = io.Copy(io.Discard, peeker)
			return c.cutShort(nil)
		}
	}
}

// readEvent fails the call on an event that it cannot read: skipping one could leave a hole in the text.
func (c *call) readEvent(data []byte) (last bool, err error) {
	text := string(data)
	switch {
	case isBlank(text):
		return false, nil
	case strings.HasPrefix(text, "[DONE]"):
		// This follows errors too, so without a finish reason it ends a reply only after the final count.
		if (c.counted || c.result.Usage != Usage{}) && c.started {
			c.finish(FinishStop)
		}
		return true, nil
	case !jsontext.Value(data).IsValid(lenient):
		beginning := text[:min(len(text), maxErrorBody)]
		return false, c.fail(Broken, "The model sent an event that cannot be read: "+beginning)
	}
	event := gjson.Parse(text)
	if event.IsArray() || hasError(event) { // Gemini wraps errors in an array
		c.readUsage(event.Get("usage"))
		return false, c.streamError(data)
	}
	defer c.sendSources()
	return c.reader.read(c, event)
}

// hasError passes over the empty field that some servers put in every event.
func hasError(event gjson.Result) bool {
	if !strings.Contains(event.Raw, `error"`) { // which is far quicker than looking for the field
		return false
	}
	return !slices.Contains([]string{"", "null", "false", `""`, "{}"}, event.Get("error").Raw)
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

// notAStream reads an error, or the whole reply of a server that does not stream.
func (c *call) notAStream(body io.Reader) error {
	answer, _ := io.ReadAll(io.LimitReader(body, maxSilentBytes)) // a part of it is no JSON, and is refused below
	if jsontext.Value(answer).IsValid(lenient) {
		if _, err := c.readEvent(answer); err != nil {
			return err
		}
	}
	return c.fail(Refused, "The answer is not a stream of events. "+checkURL)
}
