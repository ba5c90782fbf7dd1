package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// Workspace returns the id of the user's first workspace.
func (c *Client) Workspace() string {
	c.t.Helper()
	return c.List("workspaces", "").OK().Str("items.0.id")
}

// DocumentForm is the body that adds a file to the library of a "workspace" or an "agent".
func DocumentForm(holder, id, name, content string) Form {
	return Form{Fields: map[string]string{holder: id}, Files: []File{{"file", name, []byte(content)}}}
}

// AddDocument adds a file to a workspace, and returns its record once it is ready or has failed.
func (c *Client) AddDocument(workspace, name, content string) JSON {
	c.t.Helper()
	return c.AwaitDocument(c.Create("documents", DocumentForm("workspace", workspace, name, content)).OK().Str("id"))
}

// AwaitDocument returns a document once it is ready or has failed.
func (c *Client) AwaitDocument(id string) (document JSON) {
	c.t.Helper()
	Eventually(c.t, "a document to be read", func() bool {
		document = c.View("documents", id).OK().JSON
		return document.Str("status") == "ready" || document.Str("status") == "failed"
	})
	return document
}

// SearchDocuments searches a workspace's library.
func (c *Client) SearchDocuments(workspace, question string) Response {
	c.t.Helper()
	return c.Get("/api/chat/documents/search?" + url.Values{"workspace": {workspace}, "q": {question}}.Encode())
}

// PDF returns a file with these pages of ASCII text. An empty one has a drawing instead, as a scan has.
func PDF(pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	var kids []string
	for _, text := range pages {
		content := "q 400 0 0 400 100 200 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 00FF> EI Q"
		if text != "" {
			content = "BT /F 10 Tf 13 TL 50 760 Td (" + strings.ReplaceAll(text, "\n", ") Tj T* (") + ") Tj ET"
		}
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "+
				"/Resources << /Font << /F 3 0 R >> >> >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", strings.Join(kids, " "), len(pages))

	var file, offsets strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&offsets, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const end = "xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n"
	return file.String() + fmt.Sprintf(end, len(objects)+1, offsets.String(), file.Len())
}

// Embedder is a stand-in for a server of embedding models.
type Embedder struct {
	// URL is the API base, ending in /v1.
	URL string
	// Down has every request answered with 503.
	Down atomic.Bool
}

// NewEmbedder starts a server that answers with what embed gives. A nil vector refuses the request as too long.
func NewEmbedder(t testing.TB, embed func(model, text string) []float32) *Embedder {
	e := new(Embedder)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || e.Down.Load() {
			http.Error(w, `{"error": {"message": "Out of order"}}`, http.StatusServiceUnavailable)
			return
		}
		var data []Fields
		for i, text := range request.Input {
			vector := embed(request.Model, text)
			if vector == nil {
				http.Error(w, `{"error": {"message": "The input is too large"}}`, http.StatusBadRequest)
				return
			}
			data = append(data, Fields{"index": i, "embedding": vector})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(Fields{"data": data}) // the caller may have hung up
	}))
	t.Cleanup(server.Close)
	e.URL = server.URL + "/v1"
	return e
}

// Env makes it a server's embedding model.
func (e *Embedder) Env() Env {
	return Env{"CHATKEEP_EMBEDDING_URL": e.URL, "CHATKEEP_EMBEDDING_MODEL": "first"}
}
