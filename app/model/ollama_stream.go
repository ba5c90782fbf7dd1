package model

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// ollamaReader reads the lines of Ollama's own API, in which each tool call comes whole.
type ollamaReader struct{ thinking fragment }

func (r *ollamaReader) verbatim() any { return r.thinking.decode() }

func (r *ollamaReader) read(c *call, line gjson.Result) (last bool, err error) {
	message := line.Get("message")
	thinking := fragmentOf(message.Get("thinking"))
	if c.offersTools {
		r.thinking = append(r.thinking, thinking...)
	}
	c.write(fragmentOf(message.Get("content")), thinking)
	for _, whole := range message.Get("tool_calls").Array() {
		started := c.startCall(whole.Get("id").Str, whole.Get("function.name").Str)
		c.addArguments(started, whole.Get("function.arguments"))
	}
	for _, image := range message.Get("images").Array() {
		c.addPicture(image.Str)
	}
	if !line.Get("done").Bool() {
		return false, nil
	}
	c.readUsage(line)
	c.finish(cmp.Or(line.Get("done_reason").Str, FinishStop))
	return true, nil
}
