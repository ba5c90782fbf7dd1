package bots

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// wireModel answers a prompt with the choice that it names, as OpenAI's stream has it.
func wireModel(t *testing.T, choices map[string]string) harness.Env {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for prompt, choice := range choices {
			if strings.Contains(string(body), prompt) {
				fmt.Fprintf(w, "data: {\"choices\":[%s]}\n\ndata: [DONE]\n\n", strings.ReplaceAll(choice, "\n", ""))
			}
		}
	}))
	t.Cleanup(server.Close)
	return harness.Env{"CHATKEEP_MODEL_URL": server.URL + "/v1"}
}

func TestAllThatAReplyBringsIsShown(t *testing.T) {
	t.Parallel()
	choices := map[string]string{
		"#draw": `{"finish_reason": "stop", "delta": {"content": "A cat [1]",
			"annotations": [{"type": "url_citation", "url_citation": {"url": "https://a.example/cats", "title": "On cats"}}],
			"images": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,` +
			base64.StdEncoding.EncodeToString([]byte(picture)) + `"}}]}}`,
		"#filter": `{"finish_reason": "content_filter", "delta": {}}`,
		"#refuse": `{"finish_reason": "stop", "delta": {"refusal": "I will not."}}`,
	}
	for name, start := range map[string]func(*testing.T) messenger{
		"telegram": func(t *testing.T) messenger { return newTelegram(t) },
		"slack":    func(t *testing.T) messenger { return newSlack(t) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, start(t), wireModel(t, choices))
			w.expect(said{From: ann, Text: "#draw"}, "On cats")
			w.locked(func() { want(t, "pictures", w.pictures, picture) })
			w.expect(said{From: bob, Text: "#filter"}, "filter")
			w.expect(said{From: ann, Text: "#refuse", Group: "7"}, "I will not.\n\nThe model")
		})
	}
}
