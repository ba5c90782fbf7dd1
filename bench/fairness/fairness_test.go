// Package fairness_test measures one member's turns while another does the heaviest writes that the limits allow.
package fairness_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/bench/measure"
	h "github.com/chatkeep/chatkeep/tests/harness"
)

const target = 500 * time.Millisecond

// A load prepares what it needs, and returns the work to measure against.
type load func(b *testing.B, heavy *h.Client) (work func())

func BenchmarkFairness(b *testing.B) {
	measure.Table("While another member", "Turns", "Median ms", "Slowest ms", "Under 500 ms")
	for _, c := range []struct {
		name string
		load load
	}{
		{"does nothing", func(*testing.B, *h.Client) func() { return func() { time.Sleep(time.Second) } }},
		{"sends fifteen 2 MB messages at once", longMessages},
		{"sends three messages with 100 MB of files each", largeFiles},
		{"starts chats, and has 1,000 large workspaces", manyWorkspaces},
		{"imports a small zip of 200 MB of text", denseImport},
	} {
		model := h.NewModel(b)
		model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted."} })
		server := h.Start(b, model.Env())
		turns := turnsDuring(server.Member(), c.load(b, server.Member()))
		slowest := slices.Max(turns)
		measure.Row("%s | %d | %.0f | %.0f | %s", c.name, len(turns),
			measure.Milliseconds(measure.Median(turns)), measure.Milliseconds(slowest), measure.Verdict(slowest < target))
		server.Kill()
	}
}

// turnsDuring times one turn after another, from sending to the reply's end, until work is done.
func turnsDuring(user *h.Client, work func()) (turns []time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		start := time.Now()
		user.Ask("", "Hello")
		turns = append(turns, time.Since(start))
		select {
		case <-done:
			return turns
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// atOnce returns work that posts all the bodies at the same time. It encodes them beforehand,
// since that would stall this process, which also holds the model and times the turns.
func atOnce(b *testing.B, user *h.Client, path string, bodies ...any) func() {
	var requests []*http.Request
	for _, body := range bodies {
		requests = append(requests, measure.Must(user.Request(b.Context(), http.MethodPost, path, body)))
	}
	post := func(encoded *http.Request) {
		req := encoded.Clone(b.Context()) // the work may be repeated
		req.Body = measure.Must(encoded.GetBody())
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			b.Error(err)
			return
		}
		defer res.Body.Close()
		if answer, err := io.ReadAll(res.Body); err != nil || res.StatusCode != http.StatusOK {
			b.Errorf("%s answered %d: %.200s %v", path, res.StatusCode, answer, err)
		}
	}
	return func() {
		var posts sync.WaitGroup
		for _, req := range requests {
			posts.Go(func() { post(req) })
		}
		posts.Wait()
	}
}

// longMessages are of words that all differ, which is what the search index takes longest for.
func longMessages(b *testing.B, heavy *h.Client) func() {
	random := rand.New(rand.NewPCG(1, 2))
	var bodies []any
	for range 15 {
		var text strings.Builder
		for text.Len() < 2<<20-10 {
			text.WriteString(strconv.FormatInt(random.Int64N(1<<30), 36) + " ")
		}
		bodies = append(bodies, `{"content":"`+text.String()+`"}`)
	}
	return atOnce(b, heavy, h.Records("messages"), bodies...)
}

func largeFiles(b *testing.B, heavy *h.Client) func() {
	image := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 10<<20-8)...)
	form := h.Form{Files: slices.Repeat([]h.File{{Field: "files", Name: "photo.png", Data: image}}, 10)}
	return atOnce(b, heavy, h.Records("messages"), form, form, form)
}

func manyWorkspaces(b *testing.B, heavy *h.Client) func() {
	workspace := h.Fields{"name": "Large", "instructions": strings.Repeat("word ", 20_000)}
	create := atOnce(b, heavy, h.Records("workspaces"), slices.Repeat([]any{workspace}, 100)...)
	chat := atOnce(b, heavy, h.Records("messages"), slices.Repeat([]any{h.Fields{"content": "Hello"}}, 15)...)
	return func() {
		for range 10 {
			create()
		}
		chat()
	}
}

func denseImport(b *testing.B, heavy *h.Client) func() {
	var chats []h.Fields
	for i := range 13 {
		message := h.Fields{"uuid": "m", "sender": "human", "text": strings.Repeat("word ", 3<<20)}
		chats = append(chats, h.Fields{"uuid": fmt.Sprint("chat-", i), "name": "Dense", "chat_messages": []any{message}})
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	if err := json.NewEncoder(measure.Must(archive.Create("conversations.json"))).Encode(chats); err != nil {
		b.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		b.Fatal(err)
	}
	return atOnce(b, heavy, "/api/chat/import", h.Form{Files: []h.File{{Field: "file", Name: "dense.zip", Data: file.Bytes()}}})
}
