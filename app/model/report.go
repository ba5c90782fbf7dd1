package model

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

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
