package responses

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strconv"
	"time"

	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/reply"
)

// batchBytes is how much of a long replay is written at a time.
const batchBytes = 32 << 10

// A Sink takes server-sent events.
type Sink interface {
	Send(frames []byte) error
	KeepAlive() error
}

// event is any streaming event but a delta of text.
type event struct {
	Type     string `json:"type"`
	Sequence int    `json:"sequence_number"`

	Response *Response `json:"response,omitzero"`

	ItemID          string `json:"item_id,omitzero"`
	OutputIndex     *int   `json:"output_index,omitzero"`
	ContentIndex    *int   `json:"content_index,omitzero"`
	SummaryIndex    *int   `json:"summary_index,omitzero"`
	AnnotationIndex *int   `json:"annotation_index,omitzero"`

	Item       *item       `json:"item,omitzero"`
	Part       *part       `json:"part,omitzero"`
	Annotation *annotation `json:"annotation,omitzero"`
	Name       string      `json:"name,omitzero"`
	Delta      *string     `json:"delta,omitzero"`
	Text       *string     `json:"text,omitzero"`
	Refusal    *string     `json:"refusal,omitzero"`
	Arguments  *string     `json:"arguments,omitzero"`
	Logprobs   []struct{}  `json:"logprobs,omitzero"`

	// Some clients look for an error's words in Error, and others in Message.
	Error   *openai.Error `json:"error,omitzero"`
	Code    string        `json:"code,omitzero"`
	Message string        `json:"message,omitzero"`
}

// events numbers a response's events, and writes those that its reader lacks. A nil one does nothing.
type events struct {
	sink Sink
	// first is the lowest number to send, and next that of the next event.
	first, next int
	buffer      []byte
	keptAlive   time.Time
	err         error
}

// take gives out the next number, and reports whether its event is to be written.
func (e *events) take() (number int, wanted bool) {
	if e == nil {
		return 0, false
	}
	e.next++
	return e.next - 1, e.next > e.first && e.err == nil
}

func (e *events) add(kind string, next event) {
	number, wanted := e.take()
	if !wanted {
		return
	}
	next.Type, next.Sequence = kind, number
	data, err := json.Marshal(next, encoding)
	if err != nil {
		e.err = fmt.Errorf("encode %s: %w", kind, err)
		return
	}
	e.buffer = fmt.Appendf(e.buffer, "event: %s\ndata: %s\n\n", kind, data)
	e.flushIfFull()
}

// deltaHead is what all deltas of an item begin with. fields are those that only its kind has.
func deltaHead(kind, itemID string, outputIndex int, fields string) string {
	const head = "event: %s\ndata: " + `{"type":%[1]q,"item_id":%q,"output_index":%d,%s,"sequence_number":`
	return fmt.Sprintf(head, kind, itemID, outputIndex, fields)
}

// addDelta is written by hand, because it runs for every token and reader.
func (e *events) addDelta(head, text string) {
	number, wanted := e.take()
	if !wanted {
		return
	}
	e.buffer = strconv.AppendInt(append(e.buffer, head...), int64(number), 10)
	e.buffer, _ = jsontext.AppendQuote(append(e.buffer, `,"delta":`...), text) // invalid UTF-8 is replaced
	e.buffer = append(e.buffer, "}\n\n"...)
	e.flushIfFull()
}

// flushIfFull also gives a slow reader more time, which the ticks of a waiting stream do otherwise.
func (e *events) flushIfFull() {
	if len(e.buffer) < batchBytes || e.flush() != nil || time.Since(e.keptAlive) < reply.KeepAlive {
		return
	}
	e.keptAlive, e.err = time.Now(), e.sink.KeepAlive()
}

// flush writes what has been added, and returns the stream's first error.
func (e *events) flush() error {
	if e == nil {
		return nil
	}
	if e.err == nil && len(e.buffer) > 0 {
		e.err = e.sink.Send(e.buffer)
	}
	e.buffer = e.buffer[:0]
	return e.err
}

// begin adds the events that precede all output. They show the response as it was created.
func (e *events) begin(response Response) {
	if response.Background {
		response.Status = queued
	}
	e.add("response.created", event{Response: &response})
	if response.Background {
		e.add("response.queued", event{Response: &response})
	}
	response.Status = inProgress
	e.add("response.in_progress", event{Response: &response})
}

// end adds the last events, and flushes.
func (e *events) end(response *Response) error {
	switch response.Status {
	case completed:
		e.add("response.completed", event{Response: response})
	case failed:
		e.add("error", event{Error: response.Error, Code: response.Error.Code, Message: response.Error.Message})
		e.add("response.failed", event{Response: response})
	default: // no client knows an event for a cancelled response
		e.add("response.incomplete", event{Response: response})
	}
	e.buffer = append(e.buffer, "data: [DONE]\n\n"...)
	return e.flush()
}
