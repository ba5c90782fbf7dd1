package replies

import (
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// model is an OpenAI-compatible server whose chunks have the fields of OpenAI's, and its random padding.
type model struct {
	url     string
	scripts sync.Map
	count   atomic.Uint64
	// silence, while write-locked, keeps new calls from being answered.
	silence sync.RWMutex
}

func newModel(b *testing.B) *model {
	m := &model{}
	server := httptest.NewServer(m)
	b.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	m.url = server.URL + "/v1"
	return m
}

func (m *model) script(tokens int, pace time.Duration) *script {
	n := m.count.Add(1)
	s := newScript(fmt.Sprint("reply-", n), n, tokens, pace)
	m.scripts.Store(s.prompt, s)
	return s
}

const (
	chunkStart = `data: {"id":"chatcmpl-9f3b2c7d1e8a4f60b5c4d2e7a1c08","object":"chat.completion.chunk",` +
		`"created":1798200000,"model":"scripted","service_tier":"default","system_fingerprint":"fp_5d2c81e09a",` +
		`"choices":[`
	tokenStart = chunkStart + `{"index":0,"delta":{"content":`
	tokenEnd   = `},"logprobs":null,"finish_reason":null}],"usage":null,"obfuscation":"`
	streamEnd  = chunkStart + `{"index":0,"delta":{},"logprobs":null,"finish_reason":"stop"}],"usage":null}` + "\n\n" +
		chunkStart + `],"usage":{"prompt_tokens":9,"completion_tokens":%d}}` + "\n\ndata: [DONE]\n\n"
	padding = "a7Kq2ZxP0mWc9RbT4vLs8YdN1gHf6JuE3oXi5C"
)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct {
			Role    string `json:"role"`
			Content string `json:"content"`
		} `json:"messages"`
	}
	err := json.UnmarshalRead(r.Body, &request)
	if err != nil || len(request.Messages) == 0 {
		http.Error(w, "no messages", http.StatusBadRequest)
		return
	}
	first := request.Messages[0]
	if first.Role == "system" && strings.Contains(first.Content, "title") {
		stream(w, newScript("", m.count.Load(), 4, 0), 0)
		return
	}
	found, ok := m.scripts.Load(first.Content)
	if !ok {
		http.Error(w, "no script", http.StatusBadRequest)
		return
	}
	s, from := found.(*script), 0
	if len(request.Messages) > 1 { // the reply so far
		from, _ = slices.BinarySearch(s.ends, len(request.Messages[1].Content)+1)
	}
	m.silence.RLock()
	m.silence.RUnlock() //nolint:staticcheck // only waits
	stream(w, s, from)
}

// stream sends a script's tokens at its pace, each in a write of its own.
func stream(w http.ResponseWriter, s *script, from int) {
	w.Header().Set("Content-Type", "text/event-stream")
	control, started, chunk := http.NewResponseController(w), time.Now(), []byte(tokenStart)
	for i := from; i < len(s.tokens); i++ {
		time.Sleep(time.Until(started.Add(time.Duration(i-from) * s.pace)))
		pad := padding[rand.IntN(20):][:rand.IntN(16)]
		chunk = append(chunk[:len(tokenStart)], s.tokens[i].quoted...)
		chunk = append(append(append(chunk, tokenEnd...), pad...), "\"}\n\n"...)
		s.sentAt[i].Store(int64(now()))
		if _, err := w.Write(chunk); err != nil || control.Flush() != nil {
			return
		}
	}
	fmt.Fprintf(w, streamEnd, len(s.tokens)-from)
}
