package bodies

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func measure(t *testing.T, contentType, body string) Size {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), "POST", "/", nil)
	request.Header.Set("Content-Type", contentType)
	size, err := Measure(request, iotest.OneByteReader(strings.NewReader(body)), Size{Text: 1 << 30, Values: 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	return size
}

// nested counts the names and values inside a parsed value.
func nested(value any) (count int64) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			count += 1 + nested(item)
		}
	case map[string]any:
		for _, item := range value {
			count += 2 + nested(item)
		}
	}
	return count
}

func FuzzJSONIsCountedAsItIsParsed(f *testing.F) {
	for _, text := range []string{`{"x":[{},{},1]}`, `["\\",[1,2],"\",,,,,,,,{{{{"]`, `"a,b&c=d%"`, `{"a":{"b":{}}}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var parsed any
		if json.Unmarshal([]byte(text), &parsed) != nil {
			return
		}
		// An empty object or list counts once more than it is worth.
		want, got := nested(parsed), measure(t, "application/json", text).Values
		if got < want || got > 2*want+1 {
			t.Errorf("%q has %d values, but %d were counted", text, want, got)
		}
		form := url.Values{jsonField: {text}, "text": {text}}.Encode()
		if inForm := measure(t, "application/x-www-form-urlencoded", form).Values; inForm != got+1 {
			t.Errorf("%q counts %d in a form, and %d alone", text, inForm, got)
		}
	})
}

func TestOneCallerLeavesMemoryForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget()
		reserve := func(caller string, size Size) (func(), error) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return budget.Reserve(ctx, caller, size)
		}
		large := Size{Text: 32 << 20}
		var releases []func()
		for _, caller := range []string{"ann", "bob", "cy"} {
			release, err := reserve(caller, large)
			if err != nil {
				t.Fatalf("%s had to wait: %v", caller, err)
			}
			releases = append(releases, release)
			if _, err := reserve(caller, large); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("%s got more than a share: %v", caller, err)
			}
		}
		if _, err := reserve("di", large); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("more than the budget was given: %v", err)
		}
		if _, err := reserve("ann", Size{Text: 1000, Values: 10}); err != nil {
			t.Fatalf("a small request had to wait: %v", err)
		}
		for _, release := range releases {
			release()
		}
		for _, caller := range []string{"ann", "bob", "cy"} {
			if _, err := reserve(caller, large); err != nil {
				t.Fatalf("the memory of %s was not given back: %v", caller, err)
			}
		}
	})
}
