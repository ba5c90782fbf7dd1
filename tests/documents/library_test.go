package documents

import (
	"archive/zip"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestADocumentNamesTheEncodingThatWasAssumed(t *testing.T) {
	w := start(t)
	const cyrillic = "\xcc\xee\xf1\xea\xe2\xe0" // in Windows-1251
	for name, c := range map[string]struct{ content, want string }{
		"cities.csv":    {"City;People\n" + cyrillic + ";13\n", "windows-1252"},
		"notes.txt":     {"Notes on " + cyrillic, "windows-1252"},
		"bare.html":     {"<p>Notes on " + cyrillic, "windows-1252"},
		"declared.html": {`<meta charset="windows-1251"><p>` + cyrillic, ""},
		"unicode.csv":   {"City;People\nМосква;13\n", ""},
		"lease.pdf":     {h.PDF("Pets are allowed."), ""},
	} {
		w.equal(name, w.ann.View("documents", w.add(name, c.content)).Str("assumedEncoding"), c.want)
	}
}

func TestLibraryFindsPassagesAndTheirPages(t *testing.T) {
	w := start(t)
	lease := w.add("Mietvertrag Köln.pdf", h.PDF("The parties agree.", "", "Pets are allowed in the garden."))
	w.add("notes.json", `{"garden": "roses"}`)

	best := w.ann.SearchDocuments(w.workspace, `Is a "pet" allowed? (garden) OR *`).OK().At("items.0")
	w.equal("the best passage", fmt.Sprint(best.Str("document"), best.Str("name"), best.Num("page"), best.Str("text")),
		lease+"Mietvertrag Köln.pdf3Pets are allowed in the garden.")
	record := w.ann.View("documents", lease)
	w.equal("pages, and scanned ones", fmt.Sprint(record.Num("pages"), record.Num("scannedPages")), "3 1")
	w.equal("by another name", w.found("roses"), "notes.json")
	w.equal("for no words", w.found(" ?"), "")
	w.ann.Get("/api/chat/documents/search?q=a&limit=x").Want(400)

	for name, content := range map[string]string{"no text": h.PDF(""), "damaged": "%PDF-1.4 and no more"} {
		failed := w.ann.AddDocument(w.workspace, "bad.pdf", content)
		w.contains("the failure", failed.Str("status")+failed.Str("error"), "failed", name)
	}
	refusal := w.ann.Create("documents", h.DocumentForm("workspace", w.workspace, "old.doc", "\xd0\xcf")).Want(400)
	w.contains("the refusal", refusal.Body, ".docx")
	w.ann.Create("documents", h.DocumentForm("workspace", w.workspace, "a.bin", "\x00\x01")).Want(400)
	w.ann.Create("documents", h.Fields{"workspace": w.workspace}).Want(400)
	w.contains("the counts", w.ann.Get("/api/chat/documents/status?workspace="+w.workspace).OK().Body,
		`{"queued":0,"reading":0,"ready":2,"failed":2}`)
}

func TestOnlyThoseWhoUseALibraryReadIt(t *testing.T) {
	w := start(t)
	own, shared := w.add("diary.txt", "A secret about otters"), w.addToAgent("rules.txt", "Rules about otters")
	download := func(user *h.Client, id string) int {
		token := user.Post("/api/files/token", nil).Str("token")
		name := w.server.Superuser().View("documents", id).Str("file")
		return w.server.Guest().Get("/api/files/documents/" + id + "/" + name + "?token=" + token).Status
	}
	w.equal("the owner's download", download(w.ann, own), 200)

	bob := w.server.Member()
	for _, other := range []*h.Client{bob, w.server.Owner()} {
		other.View("documents", own).Want(404)
		other.Delete("documents", own).Want(404)
		other.Update("documents", own, h.DocumentForm("name", "x", "x.txt", "x")).Want(404)
		other.SearchDocuments(w.workspace, "otters").Want(404)
		other.Get("/api/chat/documents/status?workspace=" + w.workspace).Want(404)
		other.Create("documents", h.DocumentForm("workspace", w.workspace, "x.txt", "x")).Want(400)
		w.equal("another's download", download(other, own), 404)
		w.equal("the agent's file", download(other, shared), 200)
		w.equal("the list", other.List("documents", "name ~ '.txt'").OK().Str("items.#.name"), `["rules.txt"]`)
		w.equal("a search of all", other.SearchDocuments("", "otters").Str("items.#.name"), `["rules.txt"]`)
	}
	w.equal("a guest's list", w.server.Guest().List("documents", "").Num("items.#"), 0)
	w.server.Guest().SearchDocuments(w.workspace, "otters").Want(401)
	bob.Create("documents", h.DocumentForm("agent", w.agent(), "x.txt", "x")).Want(403)
	bob.Delete("documents", shared).Want(404)
	bob.Get("/api/chat/documents/embedding").Want(403)

	moved := w.ann.Update("documents", own, h.Fields{"agent": w.agent(), "owner": bob.ID, "status": "failed"}).OK()
	w.equal("the server's fields", moved.Str("agent")+moved.Str("owner")+moved.Str("status"), w.ann.ID+"ready")
	outside := w.server.Owner().Create("agents", h.Fields{"name": "Outside"}).OK().Str("id")
	hidden := w.server.Owner().Create("documents", h.DocumentForm("agent", outside, "x.txt", "x")).OK().Str("id")
	bob.View("documents", hidden).Want(404)
	bob.Get("/api/chat/documents/search?q=x&agent=" + outside).Want(404)
}

func TestOldTextServesUntilItsReplacementIsReady(t *testing.T) {
	w := start(t)
	id := w.add("prices.txt", "Apples cost three")
	replace := func(name, content string) h.Response {
		return w.ann.Update("documents", id, h.Form{Files: []h.File{{Field: "file", Name: name, Data: []byte(content)}}})
	}
	w.contains("a bad replacement", replace("broken.pdf", "%PDF-1.4").Want(400).Str("data.file.message"), "damaged")
	kept := w.ann.AwaitDocument(id)
	w.equal("the document", kept.Str("status"), "ready")
	token := w.ann.Post("/api/files/token", nil).OK().Str("token")
	download := w.ann.Get("/api/files/documents/" + id + "/" + kept.Str("file") + "?token=" + token).OK()
	w.equal("its file", download.Body, "Apples cost three")
	w.equal("after it", w.found("apples"), "prices.txt")

	replace("new.txt", "Apples cost four\n\n"+filler(10_000)).OK()
	h.Eventually(t, "the new text", func() bool {
		found := w.found("apples")
		if found != "prices.txt" && found != "new.txt" {
			t.Fatalf("meanwhile a search finds %q", found)
		}
		return found == "new.txt"
	})
	w.equal("the old words", w.found("three"), "")
}

func TestReadingGoesOnAfterAKill(t *testing.T) {
	w := start(t)
	form := h.DocumentForm("workspace", w.workspace, "long.txt", filler(50_000)+"Walrus")
	long := w.ann.Create("documents", form).OK().Str("id")
	db := w.server.DB("data.db")
	count := func(table string) (rows int) {
		w.equal("counting", db.QueryRow("SELECT count(*) FROM "+table).Scan(&rows), nil)
		return rows
	}
	h.Eventually(t, "the first passages", func() bool { return count("document_passages") > 0 })
	w.server.Kill()
	w.equal("cut short", count("documents WHERE status = 'reading'"), 1)

	w.server.Start()
	passages := w.ann.AwaitDocument(long).Num("passages")
	w.equal("its end, once", w.found("walrus"), "long.txt")
	h.Eventually(t, "the first attempt to be purged", func() bool { return count("document_passages") == passages })
}

func TestAFileThatKeepsStoppingTheServerFailsAlone(t *testing.T) {
	w := start(t)
	bad, good := w.add("bad.txt", "Bad"), w.add("good.txt", "Good")
	w.server.Kill()
	_, err := w.server.DB("data.db").Exec(`
		UPDATE documents SET status = 'reading';
		UPDATE document_texts SET state = 'reading', attempts = iif(name = 'bad.txt', 10, 1)`)
	w.equal("leaving them as crashes do", err, nil)
	w.server.Start()
	w.contains("the bad one", w.ann.AwaitDocument(bad).Str("error"), "stopped each time")
	w.equal("the good one", w.ann.AwaitDocument(good).Str("status"), "ready")
}

func TestALongQueueHoldsUpNobodyElse(t *testing.T) {
	w := start(t)
	w.add("one.txt", filler(500))
	// The same file many times, which is quicker than uploading faster than the server reads.
	_, err := w.server.DB("data.db").Exec(`
		WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 5000)
		INSERT INTO document_texts (state, file, library, document, name, owner)
		SELECT 'queued', file, library, '', name, owner FROM document_texts, n`)
	w.equal("queueing", err, nil)
	w.ann.Create("documents", h.DocumentForm("workspace", w.workspace, "last.txt", "Last")).OK()

	bob := w.server.Member()
	w.equal("another's file", bob.AddDocument(bob.Workspace(), "b.txt", "Quick").Str("status"), "ready")
	reply, call := w.ask("", "Read this", file("memo.rtf", `{\rtf1 Meet at noon}`))
	w.contains("the request", call.Prompt, "Meet at noon")
	w.contains("the reply's notes", reply.Str("leftOut"), "still being read")
}

func TestALibraryRefusesAFilePastTheLimit(t *testing.T) {
	w := start(t)
	refusal := w.ann.Create("documents", h.DocumentForm("workspace", w.workspace, "a.txt", strings.Repeat("a", 100<<20+1)))
	w.contains("the refusal", refusal.Want(http.StatusBadRequest).Body, "100 MB")
	w.equal("the documents", w.ann.List("documents", "").Num("items.#"), 0)
}

func TestDeletedDocumentsAreErased(t *testing.T) {
	embedder := h.NewEmbedder(t, byTopic)
	w := start(t, embedder.Env())
	owner, bob := w.server.Owner(), w.server.Member()
	for i := range 9 { // enough to be merged with the one that goes
		w.add(fmt.Sprint(i, ".txt"), "Kept zzkeptword")
	}
	deleted, replaced := w.add("a.txt", "zzdeleted"), w.add("b.txt", "zzreplaced")
	spare := w.ann.Create("workspaces", h.Fields{"name": "Spare"}).OK().Str("id")
	w.ann.AddDocument(spare, "c.txt", "zzworkspac")
	bob.AddDocument(bob.Workspace(), "d.txt", "zzuser")
	agent := owner.Create("agents", h.Fields{"name": "Other"}).OK().Str("id")
	owner.AwaitDocument(owner.Create("documents", h.DocumentForm("agent", agent, "e.txt", "zzagent")).OK().Str("id"))
	reply, _ := w.ask("", "Read", file("f.pdf", h.PDF("zzattach")), file("scan.pdf", h.PDF("")))
	admin := w.server.Admin()
	admins := admin.Create("documents", h.DocumentForm("agent", w.agent(), "g.txt", "Stays")).OK().Str("id")

	w.ann.Delete("documents", deleted).OK()
	w.lacks("a search at once", w.found("zzdeleted"), "a.txt") // vectors find the nearest of the others
	w.ann.Update("documents", replaced, h.DocumentForm("name", "", "b.txt", "New")).OK()
	w.ann.Delete("workspaces", spare).OK()
	w.ann.Delete("sessions", reply.Str("session")).OK()
	owner.Delete("users", bob.ID).OK()
	owner.Delete("users", admin.ID).OK()
	owner.Delete("agents", agent).OK()
	w.server.Kill()
	w.server.Start()

	w.server.AwaitErased("zzdelet", "zzreplac", "zzworkspac", "zzuser", "zzagent", "zzattach", ".pdf.page")
	w.equal("what remains", len(strings.Fields(w.found("zzkeptword"))), 10) // by its vector, the new one too
	w.ann.View("documents", admins).OK()
	var vectors int
	w.equal("counting", w.server.DB("data.db").QueryRow(`SELECT count(*) FROM document_vectors`).Scan(&vectors), nil)
	w.equal("vectors", vectors, 11)
	w.server.CheckIntegrity()
}

func TestBackupHasDocumentsButNoDeletedOnes(t *testing.T) {
	w := start(t)
	kept := w.add("kept.txt", "Kestrels hover")
	w.ann.Delete("documents", w.add("gone.txt", "zzgone")).OK()
	w.server.Superuser().Post("/api/backups", h.Fields{"name": "b.zip"}).OK()

	restored := h.New(t, w.model.Env())
	unzip(t, w.server.Dir+"/backups/b.zip", restored.Dir)
	w.equal("files with deleted text", len(restored.FilesWith("zzgone")), 0)
	restored.Start()
	ann := w.ann.Via(restored.URL, http.DefaultClient)
	w.equal("a search", ann.SearchDocuments(w.workspace, "kestrel").Str("items.0.document"), kept)
	path := fmt.Sprintf("/api/files/documents/%s/%s?token=%s",
		kept, ann.View("documents", kept).Str("file"), ann.Post("/api/files/token", nil).Str("token"))
	w.equal("the file", ann.Get(path).OK().Body, "Kestrels hover")
}

func unzip(t *testing.T, path, dir string) {
	archive, err := zip.OpenReader(path)
	if err == nil {
		err = errors.Join(os.CopyFS(dir, archive), archive.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}
