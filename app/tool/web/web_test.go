package web

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/chatkeep/chatkeep/app/tool"
)

func TestOnlyAKnownAddressIsFetchedUnasked(t *testing.T) {
	caller := tool.Caller{Addresses: []string{"https://example.com/a?b=c", "https://example.org"}}
	for arguments, asks := range map[string]bool{
		`{"url": "https://example.com/a?b=c"}`:                        false,
		`{"url": "https://example.org/#secret"}`:                      false,
		`{"url": "https://example.com/a?b=c&d=secret"}`:               true,
		`{"url": "https://example.org/secret"}`:                       true,
		`{"url": "https://secret.example.org"}`:                       true,
		`{"url": "https://example.org@example.net"}`:                  true,
		`{"url": "https://example.org", "URL": "https://other.test"}`: true,
		`{"url": 5}`: true,
	} {
		call := tool.Call{Name: fetchTool, Arguments: json.RawMessage(arguments)}
		if new(Server).NeedsApproval(caller, call) != asks {
			t.Errorf("%s: want asking to be %v", arguments, asks)
		}
	}
}

func TestAHitThatRepeatsTheQueryIsNoSource(t *testing.T) {
	result := resultOf("https://example.com/?q=My Secret", []tool.Source{
		{URL: "https://example.com/?q=my%20secret"}, {URL: "javascript:alert(1)"}, {URL: "https://example.com/found"},
	})
	if len(result.Sources) != 1 || result.Sources[0].URL != "https://example.com/found" {
		t.Errorf("the sources are %v", result.Sources)
	}
}

func TestBraveGetsItsKeyAndGivesHits(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Subscription-Token") != "right" || r.FormValue("q") != "tides & moon" {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		_, _ = io.WriteString(w, `{"web": {"results": [{"title": "Tides", "url": "https://a.test", "description": "Noon"}]}}`)
	}))
	defer server.Close()
	braveURL = server.URL

	hits, err := askBrave(t.Context(), "right", "tides & moon")
	if err != nil || len(hits) != 1 || hits[0] != (tool.Source{Title: "Tides", URL: "https://a.test", Text: "Noon"}) {
		t.Errorf("got %v, %v", hits, err)
	}
	if _, err := askBrave(t.Context(), "wrong", "tides & moon"); err == nil || !strings.Contains(err.Error(), "422") {
		t.Errorf("a wrong key gives %v", err)
	}
}

func TestPartsMakeUpThePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := strings.Repeat(rapid.StringMatching(`[aé日😀]{1,5}`).Draw(t, "word"), rapid.IntRange(1, 9000).Draw(t, "times"))
		var whole string
		for number, more := 1, true; more; number++ {
			part, err := partOf(page, number)
			if err != nil || !utf8.ValidString(part) {
				t.Fatalf("part %d is missing or cut in a character: %v", number, err)
			}
			part, _, more = strings.Cut(part, "\n\n[This is part")
			whole += part
		}
		if whole != page {
			t.Fatal("the parts differ from the page")
		}
	})
}
