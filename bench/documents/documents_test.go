// Package documents measures how well and how fast libraries are read and searched.
package documents

import (
	"net/http"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// library is a member's workspace.
type library struct {
	b         *testing.B
	user      *h.Client
	workspace string
}

func newLibrary(b *testing.B, server *h.Server) library {
	user := server.Member()
	return library{b, user, user.Workspace()}
}

// fill uploads files three at a time, as the web app does, and returns how long it takes until all are ready.
func (l library) fill(count int, file func(i int) (name, content string)) time.Duration {
	start := time.Now()
	var uploads errgroup.Group
	uploads.SetLimit(3)
	for i := range count {
		name, content := file(i)
		uploads.Go(func() error {
			_, err := l.user.Try(http.MethodPost, h.Records("documents"), h.DocumentForm("workspace", l.workspace, name, content))
			return err
		})
	}
	if err := uploads.Wait(); err != nil {
		l.b.Fatal(err)
	}
	for {
		counts := l.user.Get("/api/chat/documents/status?workspace=" + l.workspace).OK()
		if counts.Num("queued")+counts.Num("reading") > 0 {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		if counts.Num("failed") > 0 || counts.Num("ready") < count {
			l.b.Fatal("of ", count, " files: ", counts.Body)
		}
		return time.Since(start)
	}
}

// awaitVectors returns the number of passages, once all that can be are embedded.
func awaitVectors(b *testing.B, server *h.Server) int {
	for {
		status := server.Owner().Get("/api/chat/documents/embedding").OK()
		if status.Str("error") != "" {
			b.Fatal(status.Body)
		}
		if status.Str("model") == "" || status.Num("embedded") == status.Num("passages") {
			return status.Num("passages")
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// chooseEmbedder has an admin choose the embedding model at url, and waits for its vectors.
func chooseEmbedder(b *testing.B, server *h.Server, url string) {
	provider := server.Owner().Create("providers", h.Fields{"name": "Vectors", "url": url}).OK().Str("id")
	choice := h.Fields{"provider": provider, "model": "all-MiniLM-L6-v2"}
	server.Owner().Do(http.MethodPatch, "/api/chat/documents/embedding", choice).OK()
	awaitVectors(b, server)
}
