package httpx

import (
	"cmp"
	"encoding/json/v2"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/review"
)

// Params reads a query string. It keeps the first bad value for Err to report.
type Params struct {
	url.Values
	err error
}

// ParamsOf returns the parameters in a request's address.
func ParamsOf(e *core.RequestEvent) *Params { return &Params{Values: e.Request.URL.Query()} }

// Err names the first parameter that was read and found invalid.
func (p *Params) Err() error { return p.err }

func (p *Params) reject(name, want string) {
	if p.err == nil {
		p.err = problem.Invalid(name, "the parameter %s must be %s", name, want)
	}
}

// Count is zero when the parameter is absent.
func (p *Params) Count(name string) int {
	n, err := strconv.ParseUint(cmp.Or(p.Get(name), "0"), 10, 31)
	if err != nil {
		p.reject(name, "a whole number, not negative")
	}
	return int(n)
}

// Seconds is zero when the parameter is absent, and at most limit.
func (p *Params) Seconds(name string, limit time.Duration) time.Duration {
	n, err := strconv.ParseFloat(cmp.Or(p.Get(name), "0"), 64)
	if err != nil || n < 0 || math.IsNaN(n) {
		p.reject(name, "a number of seconds, not negative")
	}
	return time.Duration(min(n, limit.Seconds()) * float64(time.Second))
}

// OneOf is the first of the words when the parameter is absent.
func (p *Params) OneOf(name string, words ...string) string {
	value := cmp.Or(p.Get(name), words[0])
	if !slices.Contains(words, value) {
		p.reject(name, "one of "+strings.Join(words, ", "))
	}
	return value
}

// AnyOr is empty for "any", and when the parameter is absent.
func (p *Params) AnyOr(name string, words ...string) string {
	value := p.OneOf(name, append([]string{"any"}, words...)...)
	return strings.TrimPrefix(value, "any")
}

// Flag is false when the parameter is absent.
func (p *Params) Flag(name string) bool { return p.OneOf(name, "false", "true") == "true" }

// OptionalFlag is nil for "any", and the given default when the parameter is absent.
func (p *Params) OptionalFlag(name string, absent *bool) *bool {
	if p.Get(name) == "" {
		return absent
	}
	value := p.OneOf(name, "true", "false", "any")
	if value == "any" {
		return nil
	}
	return new(value == "true")
}

// Object gathers the parameters that are named name.<key> in a JSON object. It is empty when there are none.
func (p *Params) Object(name string) string {
	const maxKeys = 16
	object := map[string]string{}
	for param, values := range p.Values {
		key, ok := strings.CutPrefix(param, name+".")
		if !ok {
			continue
		}
		if len(values) > 1 {
			p.reject(param, "given only once")
		}
		object[key] = values[0]
	}
	if p.Has(name) || len(object) > maxKeys {
		p.reject(name, "given as "+name+".<key>=<value>, for at most "+strconv.Itoa(maxKeys)+" keys")
	}
	if len(object) == 0 {
		return ""
	}
	text, err := json.Marshal(object, json.Deterministic(true))
	if err != nil {
		p.reject(name, "valid UTF-8")
	}
	return string(text)
}

// Date is zero when the parameter is absent.
func (p *Params) Date(name string) types.DateTime {
	date, err := types.ParseDateTime(p.Get(name))
	if p.Get(name) != "" && (err != nil || date.IsZero()) {
		p.reject(name, "a date such as 2026-01-31 or 2026-01-31T12:00:00Z")
	}
	return date
}

// Zone is the time zone that tz names, and nil when the parameter is absent.
func (p *Params) Zone() *time.Location {
	name := p.Get("tz")
	if name == "" {
		return nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		p.reject("tz", "a time zone such as Europe/Berlin")
	}
	return zone
}

// LocalDate is like Date, but a date without a time begins in the zone that tz names.
func (p *Params) LocalDate(name string) types.DateTime {
	zone := p.Zone()
	date, err := time.Parse(time.DateOnly, p.Get(name))
	if zone == nil || err != nil {
		return p.Date(name)
	}
	return records.Date(review.StartOfDay(date, zone))
}
