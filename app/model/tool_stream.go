package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// maxAllArgumentBytes bounds the arguments of one answer's calls together.
const maxAllArgumentBytes = 8 * MaxArgumentBytes

// A partialCall is a tool call while it is being written.
type partialCall struct {
	id, name  string
	arguments strings.Builder
	pieces    joiner
	tooLong   bool
}

// startCall begins a tool call. Past the limit it returns one that is not kept, and ends the reading.
func (c *call) startCall(id, name string) *partialCall {
	started := &partialCall{id: id, name: name}
	if len(c.calls) == MaxToolCalls {
		c.cutOff()
		return started
	}
	c.calls = append(c.calls, started)
	c.grew()
	return started
}

// addArguments takes the next piece of a call's arguments, or all of them as an object.
func (c *call) addArguments(to *partialCall, piece gjson.Result) {
	text := piece.Raw
	if piece.Type != gjson.JSON {
		text = to.pieces.join(fragmentOf(piece))
	}
	if text == "" || c.isCutOff {
		return
	}
	c.argumentBytes += len(text)
	if to.arguments.Len()+len(text) > MaxArgumentBytes || c.argumentBytes > maxAllArgumentBytes {
		to.tooLong = true
		c.cutOff()
		return
	}
	to.arguments.WriteString(text)
	c.grew()
}

// cutOff ends an answer whose calls have passed a limit, as if the model had ended it there.
func (c *call) cutOff() {
	c.isCutOff = true
	c.finish(FinishToolCalls)
}

func (p *partialCall) isWhole() bool { return jsontext.Value(p.arguments.String()).IsValid(lenient) }

// wholeCalls leaves out the calls that the model was kept from finishing. Bad arguments that it
// did finish stay, so that it can be told.
func (c *call) wholeCalls() (calls []ToolCall) {
	if c.result.FinishReason == FinishFilter {
		return nil
	}
	wasStopped := c.isCutOff || c.result.FinishReason == FinishLength
	taken := map[string]bool{"": true}
	for _, partial := range c.calls {
		if wasStopped && !partial.tooLong && !partial.isWhole() {
			continue
		}
		whole := ToolCall{
			ID: fmt.Sprintf("%.200s", partial.id), Name: fmt.Sprintf("%.200s", partial.name),
			Arguments: "{}", TooLong: partial.tooLong,
		}
		if !whole.TooLong {
			whole.Arguments = cmp.Or(strings.TrimSpace(strings.ToValidUTF8(partial.arguments.String(), "\uFFFD")), "{}")
		}
		if taken[whole.ID] {
			whole.ID = rand.Text()[:9]
		}
		taken[whole.ID] = true
		calls = append(calls, whole)
	}
	return calls
}
