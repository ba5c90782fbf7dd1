package model

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Providers refuse a request that is too long with any status and in any words. So a refusal counts as an
// overflow on evidence: a much shorter request is taken, and the long one is then refused as before.

const (
	// shortTextRunes is what the shorter request keeps of a message.
	shortTextRunes = 200
	// minSurplusBytes is the least by which it must be shorter. No model's context is as small as that.
	minSurplusBytes = 1000
	// faultsBeforeProof lets a server's passing errors pass.
	faultsBeforeProof = 3
	// rateLimitWindow is how long a limit by the minute can refuse a request that fits it.
	rateLimitWindow = 61 * time.Second
)

// Refusals are the failures that one caller has met.
type Refusals struct {
	// The latest run of the same failure.
	wording string
	count   int
	since   time.Time
	tested  bool

	// overflowWording is how this provider has been proved to word an overflow.
	overflowWording string
}

// A StreamFunc makes one call, as StreamOnce does.
type StreamFunc func(ctx context.Context, req Request, emit func(Delta)) (Result, error)

// Stream calls send. If the refusal may be an overflow, it gives trial a shorter request, and calls send again.
func (r *Refusals) Stream(ctx context.Context, req Request, emit func(Delta), send, trial StreamFunc) (Result, error) {
	result, err := send(ctx, req, emit)
	if r.suggestOverflow(asError(err)) && takesShorter(ctx, req, trial) {
		refused := asError(err)
		result, err = send(ctx, req, emit) // the fault may simply have passed
		r.noteProof(refused, asError(err))
	}
	if failure := asError(err); r.isProvedOverflow(failure) {
		failure.Fault, failure.RateLimited, failure.Option = Overflow, false, ""
	}
	return result, err
}

// wordingOf leaves out the numbers, which change with the request.
func wordingOf(failure *Error) string {
	if failure == nil || !failure.MayBeOverflow {
		return ""
	}
	isNumbered := func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
	words := slices.DeleteFunc(strings.Fields(failure.Message), isNumbered)
	return http.StatusText(failure.Status) + strings.Join(words, " ")
}

// suggestOverflow notes how a call ended, and reports whether it is time to try a shorter request.
func (r *Refusals) suggestOverflow(failure *Error) bool {
	wording := wordingOf(failure)
	if wording != r.wording {
		r.wording, r.count, r.since, r.tested = wording, 0, time.Now(), false
	}
	r.count++
	if wording == "" || wording == r.overflowWording || r.tested {
		return false
	}
	switch {
	case failure.RateLimited:
		r.tested = time.Since(r.since) >= rateLimitWindow
	case failure.Fault == Refused:
		r.tested = true
	default:
		r.tested = r.count >= faultsBeforeProof
	}
	return r.tested
}

func mayBeOverflow(failure *Error) bool {
	isExplained := failure.Fault == Overflow || failure.Fault == Unreachable || failure.IsAboutImages() ||
		saysNoCredit().MatchString(failure.report)
	return failure.report != "" && !isExplained && failure.Status != http.StatusUnauthorized
}

// noteProof takes the failures of a request before and after a shorter one was taken.
func (r *Refusals) noteProof(before, after *Error) {
	if wordingOf(before) == wordingOf(after) {
		r.overflowWording = wordingOf(after)
	}
}

func (r *Refusals) isProvedOverflow(failure *Error) bool {
	return r.overflowWording != "" && wordingOf(failure) == r.overflowWording
}

// takesShorter reports whether the model starts to answer a much shorter form of req. It hangs up at once.
func takesShorter(ctx context.Context, req Request, trial StreamFunc) bool {
	shorter := req
	shorter.System, shorter.Messages = firstRunes(req.System, shortTextRunes), shortened(req.Messages)
	if textBytes(req)-textBytes(shorter) < minSurplusBytes {
		return false
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	started := false
	result, err := trial(ctx, shorter, func(Delta) {
		started = true
		cancel()
	})
	return started || err == nil && result.FinishReason != FinishFilter
}

// shortened is the beginning of the last user message. It has all users' images, lest they be taken for length.
func shortened(messages []Message) []Message {
	last := Message{Role: User}
	for _, m := range messages {
		if m.Role == User {
			last.Text = m.Text
			last.Images = append(last.Images, m.Images...)
		}
	}
	last.Text = firstRunes(last.Text, shortTextRunes)
	return []Message{last}
}

func textBytes(req Request) int {
	total := len(req.System)
	for _, m := range req.Messages {
		total += len(m.Text)
		for _, call := range m.ToolCalls {
			total += len(call.Arguments) + len(call.Result.Text)
		}
	}
	return total
}
