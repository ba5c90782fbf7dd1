package aisdk_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func dataURL(mediaType, content string) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(content))
}

func TestPicturesAndSourcesAreParts(t *testing.T) {
	t.Parallel()
	picture := dataURL("image/png", "\x89PNG\r\n\x1a\n a picture")
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"choices": [{"finish_reason": "stop", "delta": {"content": "A cat [1]", `+
			`"annotations": [{"type": "url_citation", "url_citation": {"url": "https://a.example", "title": "Cats"}}], `+
			`"images": [{"type": "image_url", "image_url": {"url": %q}}]}}]}`+"\n\ndata: [DONE]\n\n", picture)
	}))
	t.Cleanup(model.Close)
	server := harness.Start(t, harness.Env{"CHATKEEP_MODEL_URL": model.URL + "/v1", "CHATKEEP_MODEL": "painter"})
	page := openPage(t, server, server.Member())
	for _, command := range []string{"send", "resume", "load"} {
		reply := page.do(command, fields{"text": "Draw"})
		wantParts(t, reply, "A cat [1]", "file", "source-url")
		if reply.Str("parts.1.url") != picture || reply.Str("parts.2.sourceId") != "1" {
			t.Errorf("after %s the reply is %s", command, reply.Raw)
		}
	}
}

func TestADocumentReachesTheModelAndComesBack(t *testing.T) {
	model, _, ann := start(t)
	encoded := dataURL("application/rtf", `{\rtf1 caf\'e9}`)
	ann.Post(api, say("c1", "u1", "Read", fields{"type": "file", "filename": "a.rtf", "url": encoded})).OK()
	if text := model.Calls()[0].Turns[0].Text; !strings.Contains(text, "café") {
		t.Errorf("the model got %q", text)
	}
	_, content, _ := strings.Cut(encoded, ",")
	if url := ann.Get(api + "/c1/messages").OK().Str("0.parts.0.url"); !strings.HasSuffix(url, content) {
		t.Errorf("the history has %q", url)
	}
}
