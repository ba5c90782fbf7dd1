package responses

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/chatkeep/chatkeep/app/openai"
)

// query reads the parameters of a GET. It keeps the first fault.
type query struct {
	url.Values
	err error
}

// newQuery refuses any parameter but `include` and the known ones.
func newQuery(values url.Values, known ...string) *query {
	q := &query{Values: values}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != "include" && name != "include[]" && !slices.Contains(known, name) {
			q.fail(fmt.Sprintf("%.100s", name), "this parameter is unknown")
		}
	}
	checkInclude(q.included(), q.fail)
	return q
}

func (q *query) included() []string { return slices.Concat(q.Values["include"], q.Values["include[]"]) }

func (q *query) fail(name, format string, args ...any) {
	if q.err == nil {
		q.err = openai.Invalid(name, "%s: %s.", name, fmt.Sprintf(format, args...))
	}
}

// oneOf is the first of the words when the parameter is absent.
func (q *query) oneOf(name string, words ...string) string {
	if !q.Has(name) {
		return words[0]
	}
	if !slices.Contains(words, q.Get(name)) {
		q.fail(name, "this must be one of %s", strings.Join(words, ", "))
	}
	return q.Get(name)
}

func (q *query) number(name string, lowest, highest, absent int) int {
	if !q.Has(name) {
		return absent
	}
	n, err := strconv.Atoi(q.Get(name))
	if err != nil || n < lowest || n > highest {
		q.fail(name, "this must be a whole number from %d to %d", lowest, highest)
	}
	return n
}

// ParseRetrieval reads the parameters of GET /v1/responses/{id}. first is the number of the first event to send.
func ParseRetrieval(values url.Values) (stream bool, first int, err error) {
	q := newQuery(values, "stream", "starting_after", "include_obfuscation")
	q.oneOf("include_obfuscation", "false")
	stream = q.oneOf("stream", "false", "true") == "true"
	first = 1 + q.number("starting_after", -1, math.MaxInt32-1, -1)
	if !stream && q.Has("starting_after") {
		q.fail("starting_after", "this needs stream=true")
	}
	return stream, first, q.err
}

// Page says which input items to list.
type Page struct {
	after     string
	limit     int
	ascending bool
	images    bool
}

// ParsePage reads the parameters of GET /v1/responses/{id}/input_items.
func ParsePage(values url.Values) (Page, error) {
	q := newQuery(values, "after", "limit", "order")
	page := Page{
		after: q.Get("after"), limit: q.number("limit", 1, 100, 20),
		ascending: q.oneOf("order", "desc", "asc") == "asc", images: slices.Contains(q.included(), includeImages),
	}
	return page, q.err
}
