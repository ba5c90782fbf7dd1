package responses

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/reply"
)

// stepSeparator joins the steps of a reply, each of which is an item of its own here.
const stepSeparator = "\n\n"

// output turns a task's states into one response's items and events. Both follow only from what is
// saved and never changes: the reply's pieces, the last statuses of its calls, and the record's pause.
// So every reader gets the same, whichever states it happens to see.
type output struct {
	record *record
	events *events
	items  []*item

	// passed is how much of the reply's Pieces has been dealt with, and steps how many steps have.
	passed, steps   int
	text, reasoning channel
	// calls are the items of the agent's own calls, by the call's id.
	calls map[string]*placedItem
	// paused says that the output has reached the record's pause, which is its end.
	paused bool
}

// channel is a place in a reply's text, or in its reasoning.
type channel struct {
	offset int
	// inStep says that the current step has written to it.
	inStep bool
	open   *textItem
}

type placedItem struct {
	*item
	index int
}

// textItem is a message or a reasoning item that is still growing.
type textItem struct {
	placedItem
	text      strings.Builder
	deltaHead string
}

func newOutput(r *record, e *events) *output {
	return &output{record: r, events: e, items: []*item{}, calls: map[string]*placedItem{}}
}

// advance adds what is new in a state, as far as nothing can change it any more.
func (o *output) advance(state *reply.State) {
	for o.passed < len(state.Pieces) && !o.paused {
		piece, rest := state.Pieces[o.passed:].Next()
		switch piece.Kind {
		case journal.TextPiece:
			o.addText(o.text.take(state.Text, piece.Size))
		case journal.ReasoningPiece:
			o.addReasoning(o.reasoning.take(state.Reasoning, piece.Size))
		default:
			if ended := o.endStep(state, state.Sources[:min(piece.Size, len(state.Sources))]); !ended {
				return
			}
		}
		o.passed = len(state.Pieces) - len(rest)
	}
}

// take returns the next bytes of all. They may not be there, if a superuser has edited the message.
func (c *channel) take(all string, size int) string {
	start, end := min(c.offset, len(all)), min(c.offset+size, len(all))
	for end < len(all) && !utf8.RuneStart(all[end]) {
		end++
	}
	taken := all[start:end]
	if start > 0 && !c.inStep {
		taken = strings.TrimPrefix(taken, stepSeparator)
	}
	c.offset, c.inStep = end, true
	return taken
}

// isEarlier reports whether the current step's text belongs to a response before this one.
func (o *output) isEarlier() bool { return o.steps < o.record.resumes.Step }

func (o *output) addText(text string) {
	if text == "" || o.isEarlier() {
		return
	}
	if o.text.open == nil {
		o.closeReasoning(completed)
		o.openMessage()
	}
	o.write(o.text.open, text)
}

// addReasoning leaves an open message as it is. A model that carries on a reply after a break
// thinks again first, and the step's text must still be one item.
func (o *output) addReasoning(text string) {
	if text == "" || o.isEarlier() {
		return
	}
	if o.reasoning.open == nil {
		open := o.openText(&item{Type: reasoningItem, Summary: []part{}})
		open.deltaHead = deltaHead("response.reasoning_summary_text.delta", open.ID, open.index, `"summary_index":0`)
		o.events.add("response.reasoning_summary_part.added", open.event(event{Part: new(summaryText(""))}))
		o.reasoning.open = open
	}
	o.write(o.reasoning.open, text)
}

func (o *output) openMessage() {
	open := o.openText(&item{Type: messageItem, Role: chat.RoleAssistant, Content: []part{}})
	open.deltaHead = deltaHead("response.output_text.delta", open.ID, open.index, `"content_index":0,"logprobs":[]`)
	o.events.add("response.content_part.added", open.event(event{Part: new(outputText(""))}))
	o.text.open = open
}

func (o *output) openText(i *item) *textItem {
	i.Status = inProgress
	return &textItem{placedItem: *o.open(i)}
}

func (o *output) write(to *textItem, text string) {
	to.text.WriteString(text)
	o.events.addDelta(to.deltaHead, text)
}

func (o *output) closeReasoning(status string) {
	open := o.reasoning.open
	if open == nil {
		return
	}
	whole := summaryText(open.text.String())
	o.events.add("response.reasoning_summary_text.done", open.event(event{Text: whole.Text}))
	o.events.add("response.reasoning_summary_part.done", open.event(event{Part: &whole}))
	open.Status, open.Summary, o.reasoning.open = status, []part{whole}, nil
	o.close(&open.placedItem)
}

func (o *output) closeMessage(status string, sources []chat.Source) {
	open := o.text.open
	if open == nil {
		return
	}
	whole := outputText(open.text.String(), annotate(open.text.String(), sources)...)
	for i := range whole.Annotations {
		added := event{AnnotationIndex: &i, Annotation: &whole.Annotations[i]}
		o.events.add("response.output_text.annotation.added", open.event(added))
	}
	o.events.add("response.output_text.done", open.event(event{Text: whole.Text, Logprobs: whole.Logprobs}))
	o.events.add("response.content_part.done", open.event(event{Part: &whole}))
	open.Status, open.Content, o.text.open = status, []part{whole}, nil
	o.close(&open.placedItem)
}

// finish adds what an ended task has beyond its pieces, which is all of a structured reply's text.
func (o *output) finish(state *reply.State, status string) {
	o.addReasoning(o.reasoning.take(state.Reasoning, len(state.Reasoning)))
	rest := o.text.take(state.Text, len(state.Text))
	if rest != "" && o.text.open == nil && state.Message != nil && state.Message.FinishReason() == model.FinishRefusal {
		o.addRefusal(rest)
		return
	}
	o.addText(rest)
	if status != completed {
		status = incomplete
	}
	o.closeReasoning(status)
	o.closeMessage(status, state.Sources)
}

// addRefusal keeps a client from parsing a model's excuse as the structured reply that was asked for.
func (o *output) addRefusal(words string) {
	o.closeReasoning(completed)
	open := o.openText(&item{Type: messageItem, Role: chat.RoleAssistant, Content: []part{}})
	whole := refusalText(words)
	o.events.add("response.content_part.added", open.event(event{Part: new(refusalText(""))}))
	o.events.add("response.refusal.delta", open.event(event{Delta: &words}))
	o.events.add("response.refusal.done", open.event(event{Refusal: &words}))
	o.events.add("response.content_part.done", open.event(event{Part: &whole}))
	open.Status, open.Content = completed, []part{whole}
	o.close(&open.placedItem)
}

// showOpenText puts the text so far into the open items, for a caller who polls.
func (o *output) showOpenText() {
	if open := o.text.open; open != nil {
		open.Content = []part{outputText(open.text.String())}
	}
	if open := o.reasoning.open; open != nil {
		open.Summary = []part{summaryText(open.text.String())}
	}
}

// open appends an item, and names it by its index unless it has an id.
func (o *output) open(i *item) *placedItem {
	placed := &placedItem{i, len(o.items)}
	if i.ID == "" {
		i.ID = itemID(i.Type, o.record.ID, strconv.Itoa(placed.index))
	}
	o.items = append(o.items, i)
	o.events.add("response.output_item.added", event{OutputIndex: &placed.index, Item: i})
	return placed
}

func (o *output) close(i *placedItem) {
	o.events.add("response.output_item.done", event{OutputIndex: &i.index, Item: i.item})
}

// event addresses an event to the item and, if that has parts, to its only one.
func (i *placedItem) event(e event) event {
	e.ItemID, e.OutputIndex = i.ID, &i.index
	switch i.Type {
	case messageItem:
		e.ContentIndex = new(0)
	case reasoningItem:
		e.SummaryIndex = new(0)
	}
	return e
}
