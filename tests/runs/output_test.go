package runs

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// startWithAnswers starts a server whose model gives these streams of chunks, one for each call.
// A stream that has no finish reason stays open.
func startWithAnswers(t *testing.T, answers ...[]string) *h.Server {
	t.Parallel()
	var calls atomic.Int32
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" {
			http.NotFound(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // or a hang-up would go unnoticed
		w.Header().Set("Content-Type", "text/event-stream")
		chunks := answers[calls.Add(1)-1]
		for _, chunk := range chunks {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
		}
		if chunks[len(chunks)-1] != "[DONE]" {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
	}))
	t.Cleanup(provider.Close)
	return h.Start(t, h.Env{"CHATKEEP_MODEL_URL": provider.URL + "/v1", "CHATKEEP_MODEL": "m"})
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func finished(reason string, chunks ...string) []string {
	return append(chunks, `{"choices":[{"delta":{},"finish_reason":"`+reason+`"}]}`, "[DONE]")
}

func TestSourcesKeepTheirNumbersThroughACrash(t *testing.T) {
	citing := func(text, sources string) string {
		return `{"citations":[` + sources + `],"choices":[{"delta":{"content":"` + text + `"}}]}`
	}
	const tides, moon = `"https://example.org/tides"`, `"https://example.org/moon"`
	server := startWithAnswers(t,
		[]string{citing("High at noon[1].", tides)},
		finished("stop", citing(" Full[", moon+","+tides), citing("1], so higher[2]. `a[1]`", moon+","+tides)))
	ann := server.Member()
	sent := ann.Send("", "Tides?")
	ann.Stream(sent.Task).UntilText("High at noon[1].")
	server.Kill()
	server.Start()
	ann.Wait(sent.Task)
	reply := ann.View("messages", sent.Task).OK()
	if reply.Str("content") != "High at noon[1]. Full[2], so higher[1]. `a[1]`" || reply.Str("sources.#.url") != "["+tides+","+moon+"]" {
		t.Errorf("the reply is %s", reply.Body)
	}
}

func TestAReplyEndsAsWhatItIs(t *testing.T) {
	image := `"images":[{"type":"image_url","image_url":{"url":"data:image/png;base64,` +
		base64.StdEncoding.EncodeToString(picture()) + `"}}]`
	ann := startWithAnswers(t,
		finished("stop", delta(`"refusal":"I cannot."`)),
		finished("content_filter", delta(`"content":"Half"`)),
		finished("stop", delta(`"content":" "`)),
		finished("stop", delta(image)),
		finished("stop", delta(`"content":"A square."`)),
		finished("stop", delta(`"content":"Hm, a greeting."`), delta(`"content":"</think>\n\nHello"`)),
	).Member()
	ask := func() h.Response { return ann.View("messages", ann.Ask("", "Hi").Task).OK() }
	for _, reason := range []string{"refusal", "content_filter", "blank"} {
		if reply := ask(); reply.Str("finishReason") != reason || reply.Str("leftOut.0.reason") != reason {
			t.Errorf("not %s: %s", reason, reply.Body)
		}
	}
	drawn := ask()
	continued := ann.Create("tasks", h.Fields{"continues": drawn.Str("id")}).OK().Str("id")
	ann.Wait(continued)
	for _, reply := range []h.Response{drawn, ann.View("messages", continued).OK()} {
		if reply.Str("finishReason") != "stop" || ann.Attachment(reply.JSON) != string(picture()) {
			t.Errorf("the picture is lost: %s", reply.Body)
		}
	}
	if reply := ask(); reply.Str("content") != "Hello" || reply.Str("reasoning") != "Hm, a greeting." {
		t.Errorf("the thought is not moved: %s", reply.Body)
	}
}
