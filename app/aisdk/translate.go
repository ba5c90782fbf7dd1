package aisdk

import (
	"cmp"
	"strconv"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

var finishReasons = map[string]string{
	"stop": "stop", "length": "length", "content_filter": "content-filter", "refusal": "content-filter",
	"max_steps": "tool-calls",
}

// translator turns a reply into chunks, leaving out what the client holds.
type translator struct {
	chunks []Chunk
	open   string // the kind of the part that is being written
	parts  int

	// length counts the code points of the text so far, and held those of each kind that the client has.
	length int
	held   map[string]int
	// states are those of the client's tool parts, by call.
	states map[string]string
}

// newTranslator goes on from the parts that a client holds.
func newTranslator(task string, held []Part) *translator {
	t := &translator{
		chunks: []Chunk{{Type: "start", MessageID: task}}, held: map[string]int{}, states: map[string]string{},
	}
	for _, part := range held {
		t.held[part.Type] += utf8.RuneCountInString(part.Text)
		t.states[part.ToolCallID] = part.State
	}
	return t
}

// take returns the chunks so far, which are valid until the next is added.
func (t *translator) take() []Chunk {
	chunks := t.chunks
	t.chunks = t.chunks[:0]
	return chunks
}

// reset takes back all that was sent.
func (t *translator) reset() {
	t.closePart()
	t.add(Chunk{Type: "reset-step"})
	t.length = 0
	clear(t.held)
	clear(t.states)
}

// text adds more of the reply's text, with those of the calls that stand before its end.
func (t *translator) text(text string, calls []*chat.ToolCall) {
	for _, call := range calls {
		before, after := cutAt(text, call.Offset()-t.length)
		if t.states[call.Id] != "" || after == "" {
			continue
		}
		t.write("text", before)
		t.call(call)
		text = after
	}
	t.write("text", text)
}

func (t *translator) call(call *chat.ToolCall) {
	part, held := toolPart(call), t.states[call.Id]
	chunks := toolChunks(part, held)
	// An event may be older than what text has read from the database, and an end is final.
	if len(chunks) == 0 || held == outputAvailable || held == outputError || held == outputDenied {
		return
	}
	if held == "" {
		t.closePart()
	}
	t.chunks = append(t.chunks, chunks...)
	t.states[call.Id] = part.State
}

// pause ends the stream of a reply that waits for approval. The SDK sends no answer before that.
func (t *translator) pause() {
	t.closePart()
	t.add(Chunk{Type: "message-metadata", Metadata: map[string]string{"status": chat.Waiting}})
	t.add(Chunk{Type: "finish", FinishReason: "tool-calls"})
}

func (t *translator) finish(done reply.Event) {
	t.closePart() // an open part would stay "streaming" for ever
	if done.Message != nil {
		t.add(Chunk{Type: "message-metadata", Metadata: metadataOf(done.Message)})
	}
	switch done.Status {
	case chat.Completed:
		t.add(Chunk{Type: "finish", FinishReason: cmp.Or(finishReasons[done.Message.FinishReason()], "other")})
	case chat.Cancelled:
		t.add(Chunk{Type: "abort"})
	default:
		t.add(Chunk{Type: "error", ErrorText: cmp.Or(done.Error, "This reply has been deleted.")})
	}
}

func (t *translator) write(kind, delta string) {
	if kind == "text" {
		t.length += utf8.RuneCountInString(delta)
	}
	held, delta := cutAt(delta, t.held[kind])
	t.held[kind] -= utf8.RuneCountInString(held)
	if delta == "" {
		return
	}
	if t.open != kind {
		t.closePart()
		t.open = kind
		t.parts++
		t.add(Chunk{Type: kind + "-start", ID: strconv.Itoa(t.parts)})
	}
	t.add(Chunk{Type: kind + "-delta", ID: strconv.Itoa(t.parts), Delta: delta})
}

func (t *translator) closePart() {
	if t.open != "" {
		t.add(Chunk{Type: t.open + "-end", ID: strconv.Itoa(t.parts)})
		t.open = ""
	}
}

func (t *translator) add(chunk Chunk) { t.chunks = append(t.chunks, chunk) }

// cutAt cuts a text after n code points.
func cutAt(text string, n int) (before, after string) {
	for i := range text {
		if n <= 0 {
			return text[:i], text[i:]
		}
		n--
	}
	return text, ""
}
