package model

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/tidwall/gjson"
)

// anthropicReader reads a stream of the Messages API.
type anthropicReader struct {
	blocks     []*anthropicBlock
	byIndex    map[int64]*anthropicBlock
	stopReason string
}

// anthropicBlock is a block of the answer, as far as it has come.
type anthropicBlock struct {
	start gjson.Result
	call  *partialCall // if it is a call of one of the request's tools
	// The fields that grow. input is that of a tool which Anthropic runs itself.
	thinking, signature, input fragment
}

func (r *anthropicReader) read(c *call, event gjson.Result) (last bool, err error) {
	switch event.Get("type").Str {
	case "message_start":
		c.readUsage(event.Get("message.usage"))
	case "content_block_start":
		r.start(c, event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		r.grow(c, cmp.Or(r.byIndex[event.Get("index").Int()], &anthropicBlock{}), event.Get("delta"))
	case "content_block_stop":
		// Some servers give a call's input whole, at its start.
		block := r.byIndex[event.Get("index").Int()]
		if block != nil && block.call != nil && block.call.arguments.Len() == 0 && block.start.Get("input.*").Exists() {
			c.addArguments(block.call, block.start.Get("input"))
		}
	case "message_delta":
		c.readUsage(event.Get("usage"))
		r.stopReason = cmp.Or(event.Get("delta.stop_reason").Str, r.stopReason)
		c.explain(event.Get("delta.stop_details.explanation").Str)
		c.explain(event.Get("delta.stop_details.category").Str)
	case "message_stop":
		c.finish(cmp.Or(r.stopReason, FinishStop))
		return true, nil
	}
	return false, nil
}

func (r *anthropicReader) start(c *call, index int64, start gjson.Result) {
	block := &anthropicBlock{start: start}
	if start.Get("type").Str == "tool_use" {
		block.call = c.startCall(start.Get("id").Str, start.Get("name").Str)
	}
	if r.byIndex == nil {
		r.byIndex = map[int64]*anthropicBlock{}
	}
	if len(r.blocks) < maxLayoutItems {
		r.blocks, r.byIndex[index] = append(r.blocks, block), block
	}
	c.worked()
	c.sources.add(start.Get("citations"))
	r.grow(c, block, start)
}

func (r *anthropicReader) grow(c *call, block *anthropicBlock, delta gjson.Result) {
	for field, value := range delta.ForEach {
		piece := fragmentOf(value)
		switch {
		case field.Str == "citation":
			c.sources.add(value)
		case len(piece) == 0:
		case field.Str == "text":
			c.write(piece, nil)
		case field.Str == "thinking":
			if c.offersTools {
				block.thinking = append(block.thinking, piece...)
			}
			c.write(nil, piece)
		case field.Str == "signature":
			block.signature = append(block.signature, piece...)
			c.worked()
		case field.Str == "partial_json" && block.call != nil:
			c.addArguments(block.call, value)
		case field.Str == "partial_json":
			block.input = append(block.input, piece...)
			c.worked()
		}
	}
}

func (r *anthropicReader) verbatim() any {
	var kept layout
	for _, block := range r.blocks {
		kept = append(kept, block.item())
	}
	return kept
}

// item is the block as it has to come back.
func (b *anthropicBlock) item() jsontext.Value {
	fields := object{}
	for field, value := range b.start.ForEach {
		fields[field.Str] = jsontext.Value(value.Raw)
	}
	switch b.start.Get("type").Str {
	case "text", "":
		return textSlot
	case "tool_use":
		return callSlot
	case "thinking":
		fields["thinking"], fields["signature"] = b.thinking.decode(), b.signature.decode()
	}
	if len(b.input) > 0 {
		fields["input"] = jsontext.Value(argumentsObject(b.input.decode()))
	}
	item, _ := json.Marshal(fields, lenient, json.Deterministic(true)) // it was read from JSON
	return item
}
