// Package documents tests libraries, attached files and what replies get of them, through the built binary.
package documents

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

// world is a server with one member.
type world struct {
	*testing.T
	server    *h.Server
	model     *h.Model
	ann       *h.Client
	workspace string
}

// engine is the PDF engine, which takes seconds to compile. So one server does that for all tests.
var engine struct {
	once  sync.Once
	files fstest.MapFS
}

func copyEngine(t *testing.T, to *h.Server) {
	const folder = "extract_cache"
	engine.once.Do(func() {
		server := h.Start(t)
		user := server.Owner()
		user.Create("documents", h.DocumentForm("workspace", user.Workspace(), "first.pdf", h.PDF("First"))).OK()
		for user.List("documents", "status = 'ready' || status = 'failed'").OK().Num("totalItems") == 0 {
			time.Sleep(200 * time.Millisecond)
		}
		server.Stop()
		engine.files = fstest.MapFS{}
		data := os.DirFS(server.Dir)
		err := fs.WalkDir(data, folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				engine.files[path] = new(fstest.MapFile)
				engine.files[path].Data, err = fs.ReadFile(data, path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
	if err := os.CopyFS(to.Dir, engine.files); err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, envs ...h.Env) world {
	t.Parallel()
	model := h.NewModel(t)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "So it says [1]."} })
	server := h.New(t, append(envs, model.Env())...)
	copyEngine(t, server)
	server.Start()
	ann := server.Member()
	return world{t, server, model, ann, ann.Workspace()}
}

func (w world) add(name, content string) string {
	w.Helper()
	document := w.ann.AddDocument(w.workspace, name, content)
	w.equal("the status of "+name, document.Str("status")+document.Str("error"), "ready")
	return document.Str("id")
}

func (w world) addToAgent(name, content string) string {
	w.Helper()
	id := w.server.Owner().Create("documents", h.DocumentForm("agent", w.agent(), name, content)).OK().Str("id")
	w.ann.AwaitDocument(id)
	return id
}

func (w world) agent() string { return w.ann.List("agents", "default = true").Str("items.0.id") }

// found lists the names of the files that a search finds, best first.
func (w world) found(question string) string {
	w.Helper()
	return strings.Join(w.ann.SearchDocuments(w.workspace, question).OK().Strs("items.#.name"), " ")
}

// ask returns a reply's message, and the request that the model last got.
func (w world) ask(session, question string, files ...h.File) (h.JSON, *h.Call) {
	w.Helper()
	form := h.Form{Fields: map[string]string{"session": session, "content": question}, Files: files}
	task := w.ann.Create("messages", form).OK().Str("task")
	status := w.ann.Wait(task)
	w.equal("the reply's status", status.Str("status")+status.Str("error"), "completed")
	calls := w.model.Calls()
	return w.ann.View("messages", task).OK().JSON, calls[len(calls)-1]
}

func file(name, content string) h.File {
	return h.File{Field: "files", Name: name, Data: []byte(content)}
}

// filler is so many paragraphs of about 100 bytes, all different.
func filler(paragraphs int) string {
	var text strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&text, "Paragraph %d goes on about weather, harbours and gardens, and holds nothing of note at all.\n\n", i)
	}
	return text.String()
}

func (w world) equal(what string, got, want any) {
	w.Helper()
	if got != want {
		w.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (w world) contains(what, text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%s lacks %q: %.3000s", what, part, text)
		}
	}
}

func (w world) lacks(what, text, part string) {
	w.Helper()
	if strings.Contains(text, part) {
		w.Fatalf("%s has %q: %.3000s", what, part, text)
	}
}
