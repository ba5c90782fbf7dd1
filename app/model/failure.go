package model

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxErrorBody    = 64 << 10
	maxErrorMessage = 600 // in runes

	checkURL = "Check that the provider's URL is an API base, such as http://localhost:11434/v1."
)

// Few providers have a code for these conditions, so they are told by their words.
var (
	saysOverflow = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|maximum context length|` +
		`prompt is too long|maximum number of tokens|too many tokens|` +
		`exceed.{0,40}context|context (length|size|window|limit).{0,40}(exceed|is only)`)
	saysLoading   = regexp.MustCompile(`(?i)loading model|model is (currently |still )?loading`)
	saysBusy      = regexp.MustCompile(`overloaded|rate_limit`)
	saysNoCredit  = regexp.MustCompile(`insufficient_quota`)
	saysImages    = regexp.MustCompile(`(?i)\bimage|multi-?modal`)
	saysMaxTokens = regexp.MustCompile(`(?i)max_(\w+_)?tokens|in the (completion|output)|output tokens`)
)

// IsAboutImages reports whether the model cannot see, or not so many images. Its status
// does not tell: llama.cpp answers 500, OpenRouter 404 and others 400.
func (e *Error) IsAboutImages() bool {
	switch e.Status {
	case 0, http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusTooManyRequests:
		return false
	default:
		return saysImages.MatchString(e.Message)
	}
}

// MayBeAboutContent reports whether the status is one with which servers answer
// a message that they cannot take, whatever words they choose.
func (e *Error) MayBeAboutContent() bool {
	switch e.Status {
	case http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
		http.StatusInternalServerError:
		return true
	default:
		return false
	}
}

// CountsMaxTokens reports whether an Overflow counts the cap on the reply as part of the request.
func (e *Error) CountsMaxTokens() bool { return saysMaxTokens.MatchString(e.Message) }

// fail makes every Error of a provider, so that none escapes scrubbing.
func (e *endpoint) fail(fault Fault, message string) *Error {
	runes := []rune(e.scrub(message))
	if len(runes) > maxErrorMessage {
		runes = append(runes[:maxErrorMessage], '…')
	}
	return &Error{Fault: fault, Message: string(runes)}
}

// httpError explains an answer whose status is not a success.
func (e *endpoint) httpError(res *http.Response) *Error {
	body, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBody)) // the status alone will do
	report := parseReport(body)

	status := fmt.Sprintf("%d %s", res.StatusCode, http.StatusText(res.StatusCode))
	message := "The model answered " + strings.TrimSpace(status)
	switch {
	case res.StatusCode < http.StatusBadRequest:
		message += ". Change the provider's URL to where it moved: " + res.Header.Get("Location")
	case res.StatusCode == http.StatusNotFound && !report.json.IsObject():
		message += ". " + checkURL
	case report.words != "":
		message += ": " + report.words
	}

	err := e.fail(faultOf(res.StatusCode, string(body)), message)
	err.Status = res.StatusCode
	err.RetryAfter = cmp.Or(retryAfter(res.Header), report.retryDelay())
	return err
}

// streamError explains an error that came in the body of a 200.
func (e *endpoint) streamError(data []byte) *Error {
	report := parseReport(data)
	fault := faultOf(int(report.json.Get("error.code").Int()), string(data))
	err := e.fail(fault, "The model reported an error: "+report.words)
	err.RetryAfter = report.retryDelay()
	return err
}

// faultOf sorts a failure by its status, which is zero if it has none, and its text.
func faultOf(status int, text string) Fault {
	switch {
	case saysNoCredit.MatchString(text):
		return Refused
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return Busy
	case status == http.StatusRequestEntityTooLarge, saysOverflow.MatchString(text):
		return Overflow
	case status == http.StatusServiceUnavailable && saysLoading.MatchString(text):
		return Unreachable
	case status >= 300 && status < 500:
		return Refused
	case status >= 500 && status < 600, saysBusy.MatchString(text):
		return Busy
	default:
		return Broken
	}
}

// A report is the body of an error, in whichever shape the provider likes.
type report struct {
	json  gjson.Result
	words string
}

func parseReport(body []byte) report {
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "<") {
		return report{} // a proxy's HTML page says no more than its status
	}
	if !gjson.Valid(text) {
		return report{words: text}
	}
	root := gjson.Parse(text)
	if root.IsArray() { // Gemini
		root = root.Get("0")
	}
	words := cmp.Or(root.Get("error.message").Str, root.Get("error").Str,
		root.Get("message").Str, root.Get("detail").Str, text)
	// OpenRouter says only "Provider returned error", and keeps the cause here.
	if upstream := root.Get("error.metadata.raw").Str; upstream != "" {
		words += ": " + upstream
	}
	return report{json: root, words: words}
}

// retryDelay is where Gemini puts what others put in Retry-After.
func (r report) retryDelay() time.Duration {
	delay, _ := time.ParseDuration(r.json.Get("error.details.#.retryDelay|0").Str) // zero without one
	return max(delay, 0)
}

func retryAfter(h http.Header) time.Duration {
	if ms, err := strconv.ParseUint(h.Get("Retry-After-Ms"), 10, 32); err == nil {
		return time.Duration(ms) * time.Millisecond
	}
	value := h.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	delay, _ := time.ParseDuration(value + "s") // zero without one
	return max(delay, 0)
}
