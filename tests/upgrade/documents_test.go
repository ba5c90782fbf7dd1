package upgrade_test

import (
	"archive/zip"
	"errors"
	"strings"
	"testing/fstest"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	libraryText  = "Marmalade keeps for two years in sealed jars."
	attachedText = "The stall costs forty crowns a week."
)

// documents is a library, and a chat with a Word file. A PDF would leave its engine's large cache in the folder.
// There are no vectors, since they are made again whenever the embedding model has a new address.
type documents struct{ Workspace, Document, Chat string }

func (m *documents) make(w *world) {
	m.Workspace = add(w.ann, "workspaces", h.Fields{"name": "Pantry"})
	document := w.ann.AddDocument(m.Workspace, "storing.txt", libraryText)
	w.equal("the document", document.Str("status"), "ready")

	message := w.ann.Attach("", "Read my lease", "lease.docx", wordFile(w, attachedText))
	w.equal("the reply to the lease", w.ann.Wait(message.Str("task")).Str("status"), "completed")
	w.contains("its request", w.lastCall().Raw, attachedText)
	m.Document, m.Chat = document.Str("id"), message.Str("session")
}

func (m *documents) check(w *world) {
	best := w.ann.SearchDocuments(m.Workspace, "sealing a jar").OK().At("items.0")
	w.equal("the passage found", best.Str("document")+best.Str("text"), m.Document+libraryText)
	w.ann.Ask(m.Chat, "What does it cost?")
	w.contains("the message with the lease, as the model gets it", w.lastCall().Turns[0].Text, attachedText)
}

func wordFile(w *world, text string) string {
	const (
		schemas = "http://schemas.openxmlformats.org"
		links   = `<Relationships xmlns="` + schemas + `/package/2006/relationships"><Relationship Id="r1" Type="` +
			schemas + `/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>`
	)
	body := `<w:document xmlns:w="` + schemas + `/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>` + text +
		`</w:t></w:r></w:p></w:body></w:document>`
	parts := fstest.MapFS{"_rels/.rels": {Data: []byte(links)}, "word/document.xml": {Data: []byte(body)}}
	var file strings.Builder
	archive := zip.NewWriter(&file)
	if err := errors.Join(archive.AddFS(parts), archive.Close()); err != nil {
		w.t.Fatal(err)
	}
	return file.String()
}
