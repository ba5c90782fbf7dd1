package model

import (
	"fmt"
	"sync/atomic"
	"testing"
)

func TestAnUnrelatedErrorWithdrawsNothing(t *testing.T) {
	for words, status := range map[string]int{
		"User blocked from making LLM API Calls. User=u1": 400,
		"This user has no access to the deployment":       400,
		"Unexpected error while serving the user request": 500,
		"unexpected end of JSON input":                    400,
		"Unknown API key":                                 400,
		"Unsupported input type":                          400,
		"Unknown parameter: 'seed'":                       400,
		"max_tokens must be between 1 and 4":              400,
		"max_tokens of 9 is above this model's limit":     400,
		"max_tokens is too big":                           400,
	} {
		var seen atomic.Int32
		url, calls := strict(t, status, saying(words), func(string, string) bool { return seen.Add(1) == 1 })
		memory := NewMemory(nil, func(all map[string][]string) { t.Errorf("%q withdrew %v", words, all) })
		req := withOptions(t, `{"seed":1}`)
		req.User, req.MaxTokens = "u1", 9
		if _, _, err := collect(t, New(Provider{URL: url, Memory: memory}), req); err == nil || calls.Load() != 1 {
			t.Errorf("%q gave %v after %d calls", words, err, calls.Load())
		}
	}
}

func TestTheUserFieldIsRefusedInManyWords(t *testing.T) {
	for _, body := range []string{
		saying("Unrecognized request argument supplied: user"),
		saying("property 'user' is unsupported"),
		saying(`Invalid JSON payload received. Unknown name "user": Cannot find field.`),
		saying("unknown field `user`, expected one of"),
		saying("user: Extra inputs are not permitted"),
		saying("user is not allowed"),
		saying("user must be a UUID"),
		saying("Invalid user"),
		saying("This model does not accept user"),
		saying("Validation failed at body.user"),
		`{"error":{"message":"Bad value","param":"user"}}`,
		`{"errors":[{"path":"/user"}]}`,
	} {
		var seen atomic.Int32
		url, _ := strict(t, 422, body, func(string, string) bool { return seen.Add(1) == 1 })
		var saved map[string][]string
		memory := NewMemory(nil, func(all map[string][]string) { saved = all })
		req := hello
		req.User = "u1"
		_, _, err := collect(t, New(Provider{URL: url, Memory: memory}), req)
		if err != nil || fmt.Sprint(saved[req.Model]) != "[user]" {
			t.Errorf("%s gave %v, and withdrew %v", body, err, saved)
		}
	}
}

func TestA429IsSortedByWhetherWaitingHelps(t *testing.T) {
	for words, want := range map[string]Fault{
		"Your plan allows 20 requests per minute and 200 per day": Busy,
		"TPM: Limit 30,000, Used 29,900, Requested 500":           Busy,
		"Too many tokens, please wait before trying again":        Busy,
		"TPM: Limit 30,000, Requested 30,500":                     Overflow,
		"The input or output tokens must be reduced":              Overflow,
		"The prompt is too long for your plan":                    Overflow,
	} {
		url, _ := serve(t, answering(429, saying(words)))
		_, _, err := collect(t, New(Provider{URL: url}), hello)
		if failure := asError(err); failure == nil || failure.Fault != want || failure.RateLimited != (want == Busy) {
			t.Errorf("%q gave %#v", words, failure)
		}
	}
}

func TestOrdinaryTextIsNoThought(t *testing.T) {
	for _, text := range []string{
		"[thinking] Hm, she says, and leaves.",
		"[think](https://a.example) is a site",
		"The tag that ends a thought is </think>",
		"It closes with: </think>\n",
		`Write it as <reasoning step="1">Why.</reasoning> Then go on.`,
	} {
		literal := quoted(text)
		got, _ := through(fragment(literal[1 : len(literal)-1]))
		if thought, _ := CutThought(text); got != (written{Text: text}) || thought != "" {
			t.Errorf("%q gave %+q, and then the thought %q", text, got, thought)
		}
	}
	got, _ := through(fragment("[thinking]a"), fragment("[/thin"), fragment("king]b"))
	if got != (written{Text: "b", Reasoning: "a"}) {
		t.Errorf("a closed thought gave %+q", got)
	}
	if thought, answer := CutThought(`<think mode="deep">a</think>42`); thought == "" || answer != "42" {
		t.Errorf("a leading thought gave %q and %q", thought, answer)
	}
}

func TestAnyCountOfTokensEndsAReplyBeforeDone(t *testing.T) {
	for _, usage := range []string{`{"prompt_tokens":0,"completion_tokens":0}`, `{"total_tokens":5}`} {
		url, _ := serve(t, answering(200, events(content("a"), `{"choices":[],"usage":`+usage+`}`, "[DONE]")))
		if got, result, err := collect(t, New(Provider{URL: url}), hello); err != nil || result.FinishReason != FinishStop {
			t.Errorf("%s gave %+v, %v", usage, got, err)
		}
	}
	// Some servers put an empty count in every chunk, which says nothing of the end.
	url, _ := serve(t, answering(200, events(`{"choices":[{"delta":{"content":"a"}}],"usage":{}}`, "[DONE]")))
	_, _, err := collect(t, New(Provider{URL: url}), hello)
	wantFault(t, err, Broken, "ended before")
}

func TestAnEmptyErrorFieldIsNoError(t *testing.T) {
	for _, empty := range []string{`false`, `""`, `{}`} {
		url, _ := serve(t, answering(200, events(`{"error":`+empty+`,"choices":[{"delta":{"content":"a"}}]}`, finish("stop"))))
		if got, _, err := collect(t, New(Provider{URL: url}), hello); err != nil || got.Text != "a" {
			t.Errorf("%s gave %+v, %v", empty, got, err)
		}
	}
}

func TestSourcesAreFoundAnywhereInAChoice(t *testing.T) {
	for _, fields := range []string{
		`"citations":["https://a.example"]`,
		`"message":{"content":"a[1]","annotations":[{"url_citation":{"url":"https://a.example"}}]}`,
		`"delta":{"provider_specific_fields":{"citations":["https://a.example"]}}`,
		`"groundingMetadata":{"groundingChunks":[{"web":{"uri":"https://a.example"}}]}`,
	} {
		url, _ := serve(t, answering(200, events(content("a[1]"), `{"choices":[{`+fields+`,"finish_reason":"stop"}]}`)))
		got, result, err := collect(t, New(Provider{URL: url}), hello)
		if err != nil || got.Text != "a[1]" || len(result.Sources) != 1 || result.Sources[0].URL != "https://a.example" {
			t.Errorf("%s gave %q, %+v, %v", fields, got.Text, result.Sources, err)
		}
	}
}
