package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cast"

	"github.com/chatkeep/chatkeep/app/lazy"
)

const (
	maxErrorBody    = 64 << 10
	maxErrorMessage = 600 // in runes

	checkURL = "Check that the provider's URL is an API base, such as http://localhost:11434/v1."
)

// Fault sorts failures by what the caller should do about them.
type Fault int

const (
	// Broken is a stream that was cut, stalled or reported an error: try again.
	Broken Fault = iota
	// Busy is a 429 or 5xx: try again after a pause.
	Busy
	// Unreachable means that no connection was made, or the model is still loading.
	Unreachable
	// Overflow means that the request does not fit the model's context.
	Overflow
	// Refused is any other 4xx, or an answer beyond all limits: the same request would fail again.
	Refused
	// Unsent means that the call was lost on its way to a worker, or should go to another one. The request
	// is not at fault: try again.
	Unsent
)

// ErrLeftRunning means that the server is stopping, and the call goes on at a worker without it.
var ErrLeftRunning = errors.New("the call goes on without the server")

// Error is a failed call. Its message is fit to show to users and holds no secret.
type Error struct {
	Fault      Fault
	Status     int // of the HTTP answer, if there was one
	Message    string
	RetryAfter time.Duration
	// RateLimited marks a Busy that should pass within a minute or so.
	RateLimited bool
	// Option is the one of the caller's Choices that is refused, by its name in Chat Completions.
	Option string
	// MayBeOverflow marks a provider's refusal that has no known cause. Refusals puts it to the test.
	MayBeOverflow bool

	// report is what the provider said, whole, if it said so before any of the reply. It may hold secrets.
	report string
}

func (e *Error) Error() string { return e.Message }

// asError returns the provider's failure in err, or nil.
func asError(err error) *Error {
	failure, _ := errors.AsType[*Error](err)
	return failure
}

// Few providers have a code for these conditions, so they are told by their words.
var (
	// saysOverflow only saves calls. An overflow in any other words is proved: see overflow.go.
	saysOverflow = lazy.Regexp(`(?i)context_length_exceeded|exceed_context_size|maximum context length|` +
		`(prompt|input|request) (is )?too (long|large)|maximum number of tokens|too many tokens|` +
		`exceed.{0,40}context|context (length|size|window|limit).{0,40}(exceed|is only)`)
	// saysAmounts finds a limit and what was asked of it. No wait helps a request that is over it by itself.
	saysAmounts = lazy.Regexp(`(?i)\blimit:? (\d+(?:,\d{3})*)\b.{0,60}\brequested:? (\d+(?:,\d{3})*)`)
	// saysTooLarge is the part of saysOverflow that holds in a 429 too, where "too many tokens" means in a minute.
	saysTooLarge = lazy.Regexp(`(?i)(prompt|request) (is )?too (long|large)|tokens must be reduced|` +
		`context_length_exceeded|maximum context length`)
	saysLoading  = lazy.Regexp(`(?i)loading model|model is (currently |still )?loading`)
	saysBusy     = lazy.Regexp(`overloaded|rate_limit`)
	saysDaily    = lazy.Regexp(`(?i)per.?day|daily`)
	saysMinute   = lazy.Regexp(`(?i)(per|/).?min|\b[RT]PM\b`)
	saysNoCredit = lazy.Regexp(`(?i)insufficient.(quota|balance|credit|funds)|spend(ing)?.(limit|cap)|` +
		`hard.limit|credit balance|budget.(has been )?exceeded|out of credits`)
	saysFiltered  = lazy.Regexp(`(?i)"content_filter"|content_policy_violation|"flagged_input"`)
	saysImages    = lazy.Regexp(`(?i)\bimage|multi-?modal`)
	saysMaxTokens = lazy.Regexp(`(?i)max_(\w+_)?tokens|in the (completion|output)|output tokens`)
)

// IsAboutImages reports whether the model cannot see, or not so many images. Its status
// does not tell: llama.cpp answers 500, OpenRouter 404 and others 400.
func (e *Error) IsAboutImages() bool {
	switch e.Status {
	case 0, http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusTooManyRequests:
		return false
	default:
		return saysImages().MatchString(e.Message)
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
func (e *Error) CountsMaxTokens() bool { return saysMaxTokens().MatchString(e.Message) }

// fail makes every Error of a provider, so that none escapes scrubbing.
func (e *endpoint) fail(fault Fault, message string) *Error {
	failure := &Error{Fault: fault, Message: e.clean(message)}
	if fault == Unreachable && e.provider.OnUnreachable != nil {
		e.provider.OnUnreachable(new(*failure))
	}
	return failure
}

// clean makes a provider's words fit to show.
func (e *endpoint) clean(words string) string {
	runes := []rune(e.scrub(words))
	if len(runes) > maxErrorMessage {
		runes = append(runes[:maxErrorMessage], '…')
	}
	return string(runes)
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

	err := e.reported(res.StatusCode, body, message)
	err.Status = res.StatusCode
	err.RetryAfter = cmp.Or(retryAfter(res.Header), report.retryDelay())
	return err
}

// streamError explains an error that came in the body of a 200.
func (e *endpoint) streamError(data []byte) *Error {
	data = data[:min(len(data), maxErrorBody)]
	report := parseReport(data)
	err := e.reported(int(report.json.Get("error.code").Int()), data, "The model reported an error: "+report.words)
	err.RetryAfter = report.retryDelay()
	return err
}

// reported makes the Error for a failure that the provider has described in body.
func (e *endpoint) reported(status int, body []byte, message string) *Error {
	text := string(body)
	err := e.fail(faultOf(status, text), message)
	limited := status == http.StatusTooManyRequests || strings.Contains(text, "rate_limit")
	isDaily := saysDaily().MatchString(text) && !saysMinute().MatchString(text)
	err.RateLimited = err.Fault == Busy && limited && !isDaily
	err.report = cmp.Or(text, err.Message)
	return err
}

// faultOf sorts a failure by its status, which is zero if it has none, and its text.
func faultOf(status int, text string) Fault {
	switch {
	case saysNoCredit().MatchString(text):
		return Refused
	case asksMoreThanLimit(text):
		return Overflow
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return Busy
	case status == http.StatusRequestEntityTooLarge, saysOverflow().MatchString(text):
		return Overflow
	case status == http.StatusServiceUnavailable && saysLoading().MatchString(text):
		return Unreachable
	case status >= 300 && status < 500:
		return Refused
	case status >= 500 && status < 600, saysBusy().MatchString(text):
		return Busy
	default:
		return Broken
	}
}

func asksMoreThanLimit(text string) bool {
	amounts := saysAmounts().FindStringSubmatch(text)
	if amounts == nil {
		return saysTooLarge().MatchString(text)
	}
	number := func(digits string) int { return cast.ToInt(strings.ReplaceAll(digits, ",", "")) }
	limit, requested := number(amounts[1]), number(amounts[2])
	return requested > limit && limit > 0
}
