package model

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// write passes on the next piece of the reply.
func (c *call) write(text, reasoning fragment) {
	if len(text) == 0 && len(reasoning) == 0 {
		return
	}
	c.sendSources()
	// Time that the caller takes is not the model's silence.
	c.watchdog.Stop()
	if c.out.write(text, reasoning) {
		c.grew()
	} else {
		c.watchdog.Reset(time.Until(c.deadline))
	}
}

// grew notes that the reply has gained text, reasoning, a picture or part of a tool call.
func (c *call) grew() {
	c.started, c.silent = true, 0
	c.worked()
}

// worked notes that the model is at work, if only on something that is not shown, such as a signature.
func (c *call) worked() {
	c.deadline = time.Now().Add(c.maxSilence)
	c.watchdog.Reset(c.maxSilence)
}

// finishReasons are providers' words for the reasons that callers tell apart.
var finishReasons = map[string]string{
	"stop": FinishStop, "end_turn": FinishStop, "stop_sequence": FinishStop,

	"length": FinishLength, "max_tokens": FinishLength, "max_output_tokens": FinishLength,
	"model_length": FinishLength, "model_context_window_exceeded": FinishLength,

	"tool_use": FinishToolCalls, "function_call": FinishToolCalls,

	// Anthropic's "refusal" is its classifier's, which cuts a reply short.
	"content_filter": FinishFilter, "refusal": FinishFilter, "safety": FinishFilter, "sensitive": FinishFilter,
	"recitation": FinishFilter, "prohibited_content": FinishFilter, "blocklist": FinishFilter, "spii": FinishFilter,
	"content_filtered": FinishFilter, "guardrail_intervened": FinishFilter,
}

// finish notes that the model has ended the reply. The first reason stands, and so does a refusal.
func (c *call) finish(reason string) {
	if c.finished {
		return
	}
	word, detail, _ := strings.Cut(reason, ":") // Gemini: "content_filter: RECITATION"
	reason = cmp.Or(finishReasons[strings.ToLower(word)], fmt.Sprintf("%.100s", reason))
	if reason == FinishFilter {
		c.explain(detail)
	}
	c.result.FinishReason = cmp.Or(c.result.FinishReason, reason)
	c.finished = true
	c.maxSilence = usageWait
	c.worked()
}

// refuse passes on the words with which the model declines.
func (c *call) refuse(words fragment) {
	if len(words) > 0 {
		c.result.FinishReason = FinishRefusal
		c.write(words, nil)
	}
}

// explain keeps the first reason that the provider gives for stopping the reply.
func (c *call) explain(words string) {
	c.result.Explanation = cmp.Or(c.result.Explanation, c.clean(strings.TrimSpace(words)))
}

// readUsage takes token counts in the words of any API. They are cumulative, and an event may leave some out.
func (c *call) readUsage(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	count := func(name string) int { return int(usage.Get(name).Int()) }
	input := count("input_tokens") + count("cache_read_input_tokens") + count("cache_creation_input_tokens")
	output := max(count("output_tokens"), count("completion_tokens"), count("eval_count"))
	total := &c.result.Usage
	total.InputTokens = max(total.InputTokens, input, count("prompt_tokens"), count("prompt_eval_count"))
	total.OutputTokens = max(total.OutputTokens, output)
	total.CachedInputTokens = max(total.CachedInputTokens, count("cache_read_input_tokens"),
		count("prompt_tokens_details.cached_tokens"), count("input_tokens_details.cached_tokens"))
	total.ReasoningTokens = max(total.ReasoningTokens,
		count("completion_tokens_details.reasoning_tokens"), count("output_tokens_details.reasoning_tokens"))
}
