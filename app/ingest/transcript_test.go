package ingest

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/records"
)

func line(id, kind, data string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"ts":1780000000000,"data":%s}`+"\n", id, kind, data)
}

func read(file io.ReadSeeker) (events []event, err error) {
	for batch, err := range (&transcript{file: file}).batches() {
		if err != nil {
			return events, err
		}
		events = append(events, batch...)
	}
	return events, nil
}

func TestNames(t *testing.T) {
	const stamp = ".2026-07-01T09-30-00-000Z.archived"
	for file, want := range map[string]string{
		"bridle:ada.jsonl":                 "web ada false",
		"bridle:a.b:c" + stamp + ".jsonl":  "web a.b:c true",
		"slack:x.archived.jsonl":           "slack x.archived false",
		"slack:x" + stamp + ".later.jsonl": "slack x" + stamp + ".later false",
		"scratch.jsonl":                    "",
		":ada.jsonl":                       "",
		"slack:" + stamp + ".jsonl":        "",
		"._slack:x.jsonl":                  "",
		"slack:x.jsonl.tmp":                "",
		"old/slack:x.jsonl":                "",
	} {
		got := ""
		if n, ok := nameAt("agents/garden/data/sessions/" + file); ok {
			got = fmt.Sprint(n.channel, " ", n.user, " ", n.archived())
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestAFragmentAtTheEndOfABatchIsNoise(t *testing.T) {
	var file strings.Builder
	for i := range batchEvents {
		file.WriteString(line(fmt.Sprint(i), "assistant", `{"text":"So"}`))
	}
	events, err := read(strings.NewReader(file.String() + line("prompt", "user", `{"text":"Your response was cut off"}`)))
	if err != nil || events[batchEvents-2].noise || !events[batchEvents-1].noise {
		t.Errorf("want only the last answer as noise, got %+v, %v", events[batchEvents-2:], err)
	}
}

type failingFile struct{ *strings.Reader }

func (f failingFile) Read(p []byte) (int, error) {
	if f.Len() == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	return f.Reader.Read(p)
}

func TestAFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	if _, err := read(failingFile{strings.NewReader(line("a", "user", `{"text":""}`))}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// Whatever a line holds, it gives events that can be stored and sent, and spoils no other line.
func FuzzTranscript(f *testing.F) {
	for _, seed := range []string{
		line("a", "user", `{"text":"","attachments":[{"name":"\ud83c"}]}`),
		line("a", "tool_call", `{"name":"x","params":{"half":"\ud83c"}}`),
		line("a", "tool_result", `{"result":["\ud83c",1e400]}`),
		line("a", "summary", `{"text":"[ARCHIVED CONTEXT]\nx\n[END ARCHIVED CONTEXT]"}`),
		line("a", "assistant", `{"text":"x","transient":"yes"}`),
		`{"id":"a","type":"user","ts":1e300}`, `{"id":"a","ty`, "null", "\xff\xfe",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		events, err := read(strings.NewReader(line("first", "system", `{"text":""}`) + middle + "\n" + line("last", "system", `{"text":""}`)))
		seen := map[string]bool{}
		for _, e := range events {
			at, dateErr := types.ParseDateTime(records.Date(e.at))
			_, dataErr := json.Marshal(e.data)
			if seen[e.id] || e.id == "" || !utf8.ValidString(e.id+e.text) || !at.Time().Equal(e.at) || dateErr != nil || dataErr != nil {
				t.Errorf("%+v cannot be stored: %v", e, errors.Join(dateErr, dataErr))
			}
			seen[e.id] = true
		}
		if err != nil || !seen["first"] || !seen["last"] {
			t.Errorf("got %+v, %v", events, err)
		}
	})
}
