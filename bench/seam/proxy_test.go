package seam_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// cutter stands between Chatkeep and the model. It notes the events of a prompt's first, uncut reply. When
// the prompt comes again, it sends the first of them and breaks the connection, as the model would have.
type cutter struct {
	URL   string
	model *httputil.ReverseProxy

	mu      sync.Mutex
	replies map[string]*recording
}

type recording struct {
	// events each hold one token, and cut is how many of them come before the break.
	events []string
	cut    int
	// rest is what the model wrote when it was asked to go on.
	rest []string
}

func newCutter(b *testing.B, model string) *cutter {
	target, _ := url.Parse(model)
	c := &cutter{model: httputil.NewSingleHostReverseProxy(target), replies: map[string]*recording{}}
	server := httptest.NewServer(c)
	b.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *cutter) recording(prompt string) *recording {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.replies[prompt] == nil {
		c.replies[prompt] = &recording{}
	}
	return c.replies[prompt]
}

func (c *cutter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	messages := gjson.GetBytes(body, "messages").Array()
	if len(messages) == 0 {
		c.model.ServeHTTP(w, r)
		return
	}
	reply := c.recording(messages[0].Get("content").Str)
	if len(messages) == 1 && reply.cut > 0 {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, strings.Join(reply.events[:reply.cut], "\n\n")+"\n\n")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}

	answer := httptest.NewRecorder()
	c.model.ServeHTTP(answer, r)
	if len(messages) == 1 {
		reply.events = eventsWithText(answer.Body.String())
	} else {
		reply.rest = eventsWithText(answer.Body.String())
	}
	w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func eventsWithText(stream string) (events []string) {
	for lines := bufio.NewScanner(strings.NewReader(stream)); lines.Scan(); {
		if textOf(lines.Text()) != "" {
			events = append(events, lines.Text())
		}
	}
	return events
}

func textOf(events ...string) string {
	var text strings.Builder
	for _, event := range events {
		text.WriteString(gjson.Get(strings.TrimPrefix(event, "data: "), "choices.0.delta.content").Str)
	}
	return text.String()
}
