package tool

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// fixed is a Server with the given tools, whose calls all go to one function.
type fixed struct {
	tools []Tool
	err   error
	call  func(context.Context) (Result, error)
}

func (f fixed) Tools(context.Context, Caller) ([]Tool, error) { return f.tools, f.err }

func (f fixed) Call(ctx context.Context, _ Caller, _ Call) (Result, error) { return f.call(ctx) }

func run(timeout time.Duration, granted string, call func(context.Context) (Result, error)) (Result, error) {
	executor := NewExecutor(nil, timeout)
	executor.Register("lab", fixed{tools: []Tool{{Name: "work"}}, call: call})
	return executor.Run(context.Background(), Caller{Tools: []string{granted}},
		Call{Server: "lab", Name: "work", Arguments: []byte("{}")})
}

func TestNamesSuitEveryProviderAndDiffer(t *testing.T) {
	if name := ModelName("files", "read_file"); name != "files__read_file" {
		t.Errorf("a name that fits became %s", name)
	}
	fits := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,63}$`)
	slugs := rapid.StringMatching(`[a1][a_.]{0,3}(x{60})?`)
	names := rapid.StringMatching(`(x{60})?[a_./ é]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]string{}
		for range 50 {
			slug, name := slugs.Draw(t, "slug"), names.Draw(t, "name")
			forModel, tool := ModelName(slug, name), slug+"/"+name
			if !fits.MatchString(forModel) {
				t.Fatalf("%s became %s", tool, forModel)
			}
			if other, taken := seen[forModel]; taken && other != tool {
				t.Fatalf("%s and %s are both %s", tool, other, forModel)
			}
			seen[forModel] = tool
		}
	})
}

func TestOfferFollowsTheAgentsListAndItsLimit(t *testing.T) {
	var many []Tool
	for i := range MaxOffered {
		many = append(many, Tool{Name: fmt.Sprint("t", i)})
	}
	executor := NewExecutor(nil, time.Minute)
	executor.Register("few", fixed{tools: []Tool{{Name: "a"}, {Name: "b"}}})
	executor.Register("many", fixed{tools: many})
	executor.Register("down", fixed{err: errors.New("it is down")})

	offer := executor.Offer(t.Context(), Caller{Tools: []string{"down", "few/b", "many", "few/b"}})
	if len(offer.Tools) != MaxOffered || offer.Tools[0].ModelName != "few__b" || offer.Tools[1].ModelName != "many__t0" {
		t.Errorf("offered %d tools, starting with %v", len(offer.Tools), offer.Tools[:2])
	}
	want := []string{
		"The tools of down are not available: it is down.",
		"This agent has 129 tools, and a model is offered at most 128. Those from many/t127 on were left out.",
	}
	if !slices.Equal(offer.Notices, want) {
		t.Errorf("notices: %q", offer.Notices)
	}
	if _, err := offer.Resolve("few__a", nil); err == nil {
		t.Error("a tool that the agent lacks was accepted")
	}
}

func TestArgumentsAreCheckedAgainstTheSchema(t *testing.T) {
	const (
		plain  = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`
		nested = `{"properties":{"n":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`
	)
	for _, c := range []struct{ schema, arguments, fault string }{
		{plain, `{"n":1}`, ""},
		{plain, ``, "missing properties"},
		{plain, `{"n":"one"}`, "do not fit"},
		{plain, `{"n":1`, "not valid JSON"},
		{plain, `{"n":1,"n":2}`, "not valid JSON"},
		{plain, `[1]`, "must be a JSON object"},
		{nested, `{"n":"one"}`, "do not fit"},
		{`{"type":"object"}`, " ", ""},
		// These cannot be applied, and are left to the server.
		{`{"$ref":"#"}`, `{}`, ""},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"}]}}}`, `{}`, ""},
		{`{"$ref":"other.json"}`, `{}`, ""},
		{`{"properties":{"s":{"pattern":"(?=a)"}}}`, `{"s":"a"}`, ""},
	} {
		offer := Offer{Tools: []Offered{{Tool{Name: "t", InputSchema: []byte(c.schema)}, "s", "s__t"}}}
		call, err := offer.Resolve("s__t", []byte(c.arguments))
		if (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%s for %s: %v", c.arguments, c.schema, err)
		}
		if !json.Valid(call.Arguments) {
			t.Errorf("%s cannot be stored", call.Arguments)
		}
	}
}

func TestSlowCallEndsAsUnknown(t *testing.T) {
	_, err := run(200*time.Millisecond, "lab", func(ctx context.Context) (Result, error) {
		<-ctx.Done()
		return Result{}, ctx.Err()
	})
	if !errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), "within 200ms") {
		t.Errorf("got %v", err)
	}
}

func TestToolThatTheAgentLostIsNotCalled(t *testing.T) {
	if _, err := run(time.Minute, "lab/other", nil); !errors.Is(err, ErrNotSent) {
		t.Errorf("got %v", err)
	}
}

func TestLargeResultLosesNothing(t *testing.T) {
	text := strings.Repeat("昨", MaxResultText)
	files := slices.Repeat([]File{{"a.bin", "application/octet-stream", []byte("data")}}, 30)
	result, err := run(time.Minute, "lab", func(context.Context) (Result, error) {
		return Result{Text: text, Files: files}, nil
	})
	if err != nil || len(result.Text) > MaxResultText || !utf8.ValidString(result.Text) {
		t.Fatalf("got %d bytes and %v", len(result.Text), err)
	}
	if !strings.Contains(result.Text, "result.txt") || string(result.Files[0].Data) != text {
		t.Error("the whole text is not in a file that the result names")
	}
	last := result.Files[MaxResultFiles-1].Data
	archive, err := zip.NewReader(bytes.NewReader(last), int64(len(last)))
	if err != nil || len(result.Files) != MaxResultFiles || len(archive.File) != 30-(MaxResultFiles-2) {
		t.Errorf("got %d files, and an archive with the error %v", len(result.Files), err)
	}
}
