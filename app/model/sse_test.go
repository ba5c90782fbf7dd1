package model

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func scanAll(r io.Reader, limit int) (all []string, err error) {
	scanner := newEventScanner(r, limit)
	for {
		data, err := scanner.next()
		if err != nil {
			return all, err
		}
		all = append(all, string(data))
	}
}

// splitEvents is what the scanner must do, written for a stream that is all there.
func splitEvents(stream string) (all []string) {
	stream = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(stream, "\uFEFF"))
	var data []string
	for line := range strings.SplitSeq(stream+"\n\n", "\n") {
		if field, value, _ := strings.Cut(line, ":"); field == "data" {
			data = append(data, strings.TrimPrefix(value, " "))
		}
		if line == "" && data != nil {
			all, data = append(all, strings.Join(data, "\n")), nil
		}
	}
	return all
}

func FuzzEventScanner(f *testing.F) {
	f.Add("\uFEFFdata: a\n\n: comment\nevent: x\ndata:b\ndata:  c\n\ndata")
	f.Add("data: a\r\n\r\ndata: b\r\rdata: c\r\ndata: d\n\r\n")
	f.Add("data:0\r\n")
	f.Add(strings.Repeat("data: endless\n", 10))
	f.Fuzz(func(t *testing.T, stream string) {
		const limit = 64
		want := splitEvents(stream)
		for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			got, err := scanAll(r, limit)
			whole := errors.Is(err, io.EOF) && slices.Equal(got, want)
			refused := errors.Is(err, errEventTooLarge) && len(stream) >= limit && slices.Equal(got, want[:len(got)])
			if !whole && !refused || slices.ContainsFunc(got, func(data string) bool { return len(data) > limit }) {
				t.Fatalf("%q gave %q, %v; want %q", stream, got, err, want)
			}
		}
	})
}

func TestAStreamMayOpenWithAByteOrderMark(t *testing.T) {
	url, _ := serve(t, answering(200, "\uFEFF"+finished))
	if got, _, err := collect(t, New(Provider{URL: url}), hello); got.Text != "ok" || err != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestAStreamWithoutEndOrTextIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ opening, filler string }{
		"one line":            {"data: ", "x"},
		"data lines":          {"", "data: xxxxxxxxxxxxxxxx\n"},
		"comments":            {"", ": still thinking\n\n"},
		"blank lines":         {"", "\n"},
		"breaks behind a tag": {events(content("</think>")), events(content(strings.Repeat("\n", 1000)))},
	} {
		t.Run(name, func(t *testing.T) {
			url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				filler := strings.Repeat(c.filler, 1000)
				for _, err := io.WriteString(w, c.opening); err == nil; {
					_, err = io.WriteString(w, filler)
				}
			})
			_, _, err := collect(t, New(Provider{URL: url}), hello)
			wantFault(t, err, Refused, "over 8 MB")
		})
	}
}

func TestWhatIsReadAheadDoesNotCountAgainstAnEvent(t *testing.T) {
	text := strings.Repeat("a", maxSilentBytes*3/4)
	var got string
	stream := events(content(text)) + strings.Repeat(":\n", maxSilentBytes/4)
	_, _ = replay(stream, chatCompletions{}, func(d Delta) { got += d.Text })
	if got != text {
		t.Errorf("%d of %d bytes came through", len(got), len(text))
	}
}

func TestTextThatIsDroppedIsNotProgress(t *testing.T) {
	url, _ := serve(t, idling(events(content("</think>")), events(content("\n"))))
	_, _, err := collect(t, New(Provider{URL: url, StallTimeout: 300 * time.Millisecond}), hello)
	wantFault(t, err, Broken, "sent nothing")
}
