package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestVectorsComeInTheOrderOfTheirTexts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		texts := gjson.GetBytes(body, "input").Array()
		if len(texts) > 10 || r.URL.Path != "/v1/embeddings" {
			answering(400, saying("batch size is invalid"))(w, r)
			return
		}
		var items []string
		for i, text := range slices.Backward(texts) {
			items = append(items, fmt.Sprintf(`{"index":%d,"embedding":[%s,0]}`, i, text.Str))
		}
		answering(200, `{"data":[`+strings.Join(items, ",")+`]}`)(w, r)
	}))
	defer server.Close()
	var texts []string
	for i := range 70 {
		texts = append(texts, fmt.Sprint(i))
	}
	vectors, err := Embed(t.Context(), Provider{URL: server.URL + "/v1"}, "m", texts)
	if len(vectors) != len(texts) || err != nil {
		t.Fatalf("got %d vectors, %v", len(vectors), err)
	}
	for i, vector := range vectors {
		if vector[0] != float32(i) {
			t.Errorf("text %d has the vector %v", i, vector)
		}
	}
}

func TestBadEmbeddingsAreExplained(t *testing.T) {
	for body, words := range map[string]string{
		`<html>`:                       "not a list of embeddings",
		`{"data":[{"embedding":[1]}]}`: "1 vectors for 2 texts",
		`{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`:         "different lengths",
		`{"data":[{"embedding":[1]},{"index":0,"embedding":[1]}]}`: "not numbered",
	} {
		url, _ := serve(t, answering(200, body))
		_, err := Embed(t.Context(), Provider{URL: url}, "m", []string{"a", "b"})
		wantFault(t, err, Refused, words)
	}
}
