package model

import (
	"cmp"
	"encoding/json/jsontext"
	"strings"

	"github.com/tidwall/gjson"
)

// responsesReader reads a stream of the Responses API. Each item comes in pieces, then whole, and
// once more at the end. Servers that imitate the API may leave out any of the three.
type responsesReader struct {
	items      map[int64]*responsesItem
	kept       layout
	hasThought bool
}

type responsesItem struct {
	call           *partialCall
	streamed, done bool
}

func (r *responsesReader) verbatim() any { return r.kept }

func (r *responsesReader) item(index int64) *responsesItem {
	if r.items == nil {
		r.items = map[int64]*responsesItem{}
	}
	item := cmp.Or(r.items[index], &responsesItem{})
	if len(r.items) < maxLayoutItems {
		r.items[index] = item
	}
	return item
}

func (r *responsesReader) read(c *call, event gjson.Result) (last bool, err error) {
	kind := strings.TrimPrefix(event.Get("type").Str, "response.")
	item, delta := r.item(event.Get("output_index").Int()), event.Get("delta")
	switch kind {
	case "output_text.delta":
		item.streamed = true
		c.write(fragmentOf(delta), nil)
	case "refusal.delta":
		item.streamed = true
		c.refuse(fragmentOf(delta))
	case "reasoning_summary_text.delta", "reasoning_text.delta", "reasoning.delta":
		item.streamed, r.hasThought = true, true
		c.write(nil, fragmentOf(delta))
	case "reasoning_summary_part.added":
		if r.hasThought {
			c.write(nil, fragment(`\n\n`))
		}
	case "function_call_arguments.delta":
		if item.call != nil {
			c.addArguments(item.call, delta)
		}
	case "output_text.annotation.added":
		c.sources.add(event.Get("annotation"))
	case "audio.delta":
		c.omit("audio")
	case "output_item.added":
		if item.done { // the server does not number its items
			*item = responsesItem{}
		}
		item.start(c, event.Get("item"))
		c.worked()
	case "output_item.done":
		r.end(c, item, event.Get("item"))
	case "completed", "incomplete":
		r.finish(c, event.Get("response"))
		return true, nil
	case "failed":
		c.readUsage(event.Get("response.usage"))
		return false, c.streamError([]byte(`{"error":` + cmp.Or(event.Get("response.error").Raw, "null") + `}`))
	case "error":
		return false, c.streamError([]byte(event.Raw))
	default:
		if strings.Contains(kind, "_call") { // a tool that the provider runs itself
			c.worked()
		}
	}
	return false, nil
}

func (i *responsesItem) start(c *call, item gjson.Result) {
	if item.Get("type").Str == "function_call" && i.call == nil {
		i.call = c.startCall(item.Get("call_id").Str, item.Get("name").Str)
	}
}

// end takes a whole item, and passes on whatever of it has not come in pieces.
func (r *responsesReader) end(c *call, item *responsesItem, whole gjson.Result) {
	item.start(c, whole)
	item.done = true
	c.worked()
	var kept jsontext.Value
	switch whole.Get("type").Str {
	case "message":
		kept = textSlot
		c.sources.add(whole.Get("content.#.annotations|@flatten"))
		if !item.streamed {
			var content parts
			content.read(c, whole.Get("content"))
			c.write(content.text, content.thinking)
		}
	case "function_call":
		kept = callSlot
		if item.call.arguments.Len() == 0 {
			c.addArguments(item.call, whole.Get("arguments"))
		}
	case "reasoning":
		// With nothing stored at the provider, an item that only has an id would be refused.
		if whole.Get("encrypted_content").Str != "" || whole.Get("content.0").Exists() {
			kept = jsontext.Value(whole.Raw)
		}
		if !item.streamed {
			c.write(nil, thoughtIn(whole))
		}
	case "image_generation_call":
		c.addPicture(whole.Get("result").Str)
	}
	if kept != nil && c.offersTools && len(r.kept) < maxLayoutItems {
		r.kept = append(r.kept, kept)
	}
}

func (r *responsesReader) finish(c *call, response gjson.Result) {
	if !r.item(0).done {
		streamed := c.started
		for index, whole := range response.Get("output").Array() {
			item := r.item(int64(index))
			item.streamed = streamed
			if !item.done {
				r.end(c, item, whole)
			}
		}
	}
	c.readUsage(response.Get("usage"))
	reason := FinishStop
	if len(c.calls) > 0 {
		reason = FinishToolCalls
	}
	c.finish(cmp.Or(response.Get("incomplete_details.reason").Str, reason))
}
