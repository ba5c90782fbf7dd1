package model

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// chatReader reads a stream of Chat Completions.
type chatReader struct {
	calls chatCalls
	kept  chatThoughts
}

func (r *chatReader) read(c *call, chunk gjson.Result) (last bool, err error) {
	var choice, usage gjson.Result
	for field, value := range chunk.ForEach {
		switch field.Str {
		case "choices":
			choice = value.Get("0")
		case "usage":
			usage = value
		case "x_groq":
			c.readUsage(value.Get("usage"))
		default:
			readSources(c, field.Str, value)
		}
	}

	c.readUsage(usage)
	c.counted = usage.IsObject() && !choice.Exists()

	var delta, message gjson.Result
	for field, value := range choice.ForEach {
		switch field.Str {
		case "delta":
			delta = value
		case "message":
			message = value
		default:
			readSources(c, field.Str, value)
		}
	}
	if !delta.Exists() && !c.started { // a server that does not stream
		delta = message
	} else {
		readSourcesIn(c, message)
	}
	r.readDelta(c, delta)

	switch reason := choice.Get("finish_reason").Str; reason {
	case "":
	case "error", "abort":
		if cause := choice.Get("error"); cause.Type != gjson.Null {
			return false, c.streamError([]byte(choice.Raw))
		}
		return false, c.fail(Broken, "The model gave up on the reply ("+reason+").")
	case "insufficient_system_resource":
		return false, c.fail(Busy, "The model ran out of resources.")
	default:
		c.explain(filteredCategories(choice.Get("content_filter_results")))
		c.finish(reason)
	}
	return false, nil
}

func (r *chatReader) readDelta(c *call, delta gjson.Result) {
	var (
		content parts
		// A server that fills several fields with reasoning says the same in each.
		reasoning, detailed fragment
	)
	for field, value := range delta.ForEach {
		if value.Type == gjson.Null {
			continue
		}
		switch field.Str {
		case "role":
		case "content":
			content.read(c, value)
		case "refusal":
			c.refuse(fragmentOf(value))
		case "reasoning", "reasoning_content", "reasoning_text", "thinking":
			if len(reasoning) == 0 {
				reasoning = thoughtIn(value)
				r.kept.addReasoning(c, field.Str, reasoning)
			}
		case "reasoning_details":
			detailed = thoughtIn(value)
			r.kept.addDetails(c, value)
		case "extra_content":
			r.kept.addExtra(c, value)
		case "tool_calls":
			r.calls.read(c, value)
		case "images":
			for _, image := range value.Array() {
				c.addPicture(pictureIn(image))
			}
		case "audio":
			c.omit("audio")
			content.text = append(content.text, fragmentOf(value.Get("transcript"))...)
		default:
			readSources(c, field.Str, value)
		}
	}
	for _, other := range []fragment{content.thinking, detailed} {
		if len(reasoning) == 0 {
			reasoning = other
		}
	}
	c.write(content.text, reasoning)
}

// readSources takes a field of a chunk, its choice or its delta, if it is one that lists sources.
func readSources(c *call, field string, value gjson.Result) {
	switch field {
	case "citations":
		c.sources.number(value)
	case "search_results", "annotations", "web_search":
		c.sources.add(value)
	case "groundingMetadata": // Gemini's, as gateways pass it on
		c.sources.add(value.Get("groundingChunks.#.web"))
	case "vertex_ai_grounding_metadata":
		c.sources.add(value.Get("#.groundingChunks.#.web|@flatten"))
	case "provider_specific_fields": // LiteLLM's
		c.sources.number(value.Get("citations"))
		c.sources.add(value.Get("[citation,search_results]|@flatten"))
	}
}

func readSourcesIn(c *call, message gjson.Result) {
	if !message.IsObject() {
		return
	}
	for field, value := range message.ForEach {
		readSources(c, field.Str, value)
	}
}

// parts is the content of a delta. Most servers send a string, and some a part or a list of them.
type parts struct{ text, thinking fragment }

func (p *parts) read(c *call, content gjson.Result) {
	if content.Type != gjson.JSON {
		p.text = append(p.text, fragmentOf(content)...)
		return
	}
	for _, part := range content.Array() {
		kind := part.Get("type").Str
		switch {
		case !part.IsObject():
			p.text = append(p.text, fragmentOf(part)...)
		case strings.HasPrefix(kind, "think"), strings.HasPrefix(kind, "reasoning"), part.Get("thought").Bool():
			p.thinking = append(p.thinking, thoughtIn(part)...)
		case strings.Contains(kind, "image"):
			c.addPicture(pictureIn(part))
		case kind == "refusal":
			c.refuse(fragmentOf(part.Get("refusal")))
		case part.Get("text").Exists():
			p.text = append(p.text, fragmentOf(part.Get("[text.value,text].0"))...)
			c.sources.add(part.Get("annotations"))
		case strings.Contains(kind, "reference"):
			c.sources.add(part)
		default:
			c.omit("content of an unknown kind")
		}
	}
}

// maxThoughtDepth is deeper than any provider nests the text of a thought.
const maxThoughtDepth = 5

// thoughtIn returns the text of a thought, which may be a string or lie in lists of parts.
func thoughtIn(value gjson.Result) fragment { return appendThought(nil, value, maxThoughtDepth) }

func appendThought(text fragment, value gjson.Result, depth int) fragment {
	if value.Type != gjson.JSON || depth == 0 {
		return append(text, fragmentOf(value)...)
	}
	if value.IsObject() {
		value = value.Get("[thinking,reasoning,text,summary]")
	}
	for _, inner := range value.Array() {
		text = appendThought(text, inner, depth-1)
	}
	return text
}

func pictureIn(image gjson.Result) string {
	return cmp.Or(image.Str, image.Get(`[image_url.url,image_url,url,b64_json,data,source.data].#(%"?*")`).Str)
}

// filteredCategories names what Azure's filter found.
func filteredCategories(results gjson.Result) string {
	var found []string
	for category, result := range results.ForEach {
		if result.Get("filtered").Bool() {
			found = append(found, strings.ReplaceAll(category.Str, "_", " "))
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "The provider's filter found: " + strings.Join(found, ", ") + "."
}
