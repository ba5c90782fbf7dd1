package reply

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

// stepSeparator joins the texts of a reply's steps, and their reasoning.
const stepSeparator = "\n\n"

// opening is the part of an unfinished reply that is in the database: the message
// that it continues, and its finished steps. The journal has the rest.
type opening struct {
	journal.Reply
	pictures []model.Picture
	// ownSteps counts the task's finished steps, and lastStep also those that it inherits.
	ownSteps, lastStep int
	// stepStart is where the last step's text ends, in bytes.
	stepStart int
}

// stepOutput is what a step has added to the reply.
type stepOutput struct {
	Text, Reasoning string
	Seams           []int
	Pieces          journal.Pieces
	Pictures        []model.Picture
}

func (r *Runner) openingOf(record *chat.Task) (o opening, err error) {
	if record.Continues() == "" && record.Status() == chat.Queued {
		return o, nil
	}
	if record.Continues() != "" && !r.isStructured(record) {
		message, err := r.chats.Message(access.Server, record.Continues())
		if err != nil {
			return o, fmt.Errorf("read the message to continue: %w", err)
		}
		o.Reply = replyOf(message)
	}
	outputs, err := r.chats.StepOutputs(record.Id)
	if err != nil {
		return o, err
	}
	for _, stored := range outputs {
		var output stepOutput
		_ = json.Unmarshal([]byte(stored), &output) // it is empty only if the task has just ended
		o.addStep(output)
	}
	lastStep, offset, err := r.chats.LastStep(record.Id)
	o.lastStep, o.stepStart = lastStep, byteOffset(o.Text, offset)
	return o, err
}

func (o *opening) addStep(output stepOutput) {
	o.Text += output.Text
	o.Reasoning += output.Reasoning
	o.Seams = slices.Concat(o.Seams, output.Seams)
	o.Pieces += output.Pieces
	o.pictures = slices.Concat(o.pictures, output.Pictures)
	o.ownSteps++
	o.lastStep++
	o.stepStart = len(o.Text)
}

// outputIn is what a reply has beyond the opening.
func (o *opening) outputIn(reply journal.Reply) stepOutput {
	return stepOutput{
		Text:      reply.Text[len(o.Text):],
		Reasoning: reply.Reasoning[len(o.Reasoning):],
		Seams:     reply.Seams[len(o.Seams):],
		Pieces:    reply.Pieces[len(o.Pieces):],
	}
}

// endsWithStep is false for a reply that is continued from the middle of a step.
func (o *opening) endsWithStep() bool { return o.stepStart == len(o.Text) }

// stepIn is the text and the reasoning of a reply's unfinished step.
func (o *opening) stepIn(reply journal.Reply) (text, reasoning string) {
	reasoningStart := 0
	if o.endsWithStep() {
		reasoningStart = len(o.Reasoning)
	}
	return stepFrom(reply.Text, o.stepStart), stepFrom(reply.Reasoning, reasoningStart)
}

// stepFrom is the part of joined that follows a step which ends at start.
func stepFrom(joined string, start int) string {
	if start == 0 {
		return joined
	}
	return strings.TrimPrefix(joined[start:], stepSeparator)
}

// joinStep appends a step's text to that of the steps before it.
func joinStep(before, step string) string {
	if before == "" || step == "" {
		return before + step
	}
	return before + stepSeparator + step
}

// moveThought moves a thought that ended in a lone closing tag from the unfinished step's text to the reasoning.
func (o *opening) moveThought(reply journal.Reply) journal.Reply {
	text, _ := o.stepIn(reply)
	thought, answer := model.CutThought(text)
	if thought == "" {
		return reply
	}
	moved := journal.Reply{
		Text:      joinStep(reply.Text[:o.stepStart], answer),
		Reasoning: joinStep(reply.Reasoning, strings.TrimSpace(thought)),
		Pieces:    o.Pieces, // the step's no longer fit
	}
	for _, seam := range reply.Seams {
		fromEnd := len(reply.Text) - seam
		switch {
		case seam < o.stepStart:
			moved.Seams = append(moved.Seams, seam)
		case fromEnd < len(answer):
			moved.Seams = append(moved.Seams, len(moved.Text)-fromEnd)
		}
	}
	return moved
}

// byteOffset is where text's first n code points end.
func byteOffset(text string, n int) int {
	for at := range text {
		if n <= 0 {
			return at
		}
		n--
	}
	return len(text)
}
