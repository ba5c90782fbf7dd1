// Package disk_test checks the data folder itself: what its files hold, who may
// read them, and what becomes of them in a power cut or when they are damaged.
package disk_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// secret is a word that the search index cannot hide by storing only how it differs from the word before.
type secret string

func newSecret() secret { return secret(h.NewID() + h.NewID()) }

func (s secret) String() string { return string(s) }
func (s secret) tail() string   { return string(s[10:]) }

// holdReply returns a reply that has shown the text and is not finished.
func holdReply(model *h.Model, user *h.Client, shown string) (h.Sent, *h.Gate) {
	prompt, gate := "Write "+h.NewID(), h.NewGate(len(h.Tokens(shown)))
	model.On(prompt, h.Reply{Text: shown + " and the end", Gate: gate})
	sent := user.Send("", prompt)
	user.Stream(sent.Task).UntilText(shown)
	return sent, gate
}

// sendEverywhere starts a chat that has the secret in every place where a chat keeps text.
func sendEverywhere(t *testing.T, server *h.Server, user *h.Client, s secret) (session string) {
	sent := user.Ask("", fmt.Sprint(s, " ", h.Words(2000), " ", s))
	user.Ask(sent.Session, fmt.Sprint(s, " ", h.Words(8000))) // long enough to be indexed in parts
	user.Update("sessions", sent.Session, h.Fields{"title": "About " + s}).OK()
	server.Superuser().Update("sessions", sent.Session, h.Fields{"summary": s, "insights": h.Fields{"topics": []secret{s}}}).OK()
	user.Create("feedback", h.Fields{"message": sent.Task, "rating": -1, "comment": s}).OK()

	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 200, 200))))
	message := user.Create("messages", h.Form{Fields: map[string]string{"session": sent.Session}, Files: []h.File{
		{Field: "files", Name: s.String() + ".png", Data: picture.Bytes()},
		{Field: "files", Name: "note.txt", Data: []byte(s)},
	}}).OK()
	user.Wait(message.Str("task"))
	token := user.Post("/api/files/token", nil).OK().Str("token")
	user.Get("/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?thumb=100x100&token=" + token).OK()
	user.Get("/api/chat/search?q=" + s.String()).OK()
	user.Post("/api/chat/sessions/"+sent.Session+"/shares", h.Fields{}).OK()
	return sent.Session
}

func TestDeletedTextLeavesEveryFileWhileTheServerIsBusy(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	ann, bob, carol := server.Member(), server.Member(), server.Member()
	kept, ofChat, ofUser, ofMessage, ofReply := newSecret(), newSecret(), newSecret(), newSecret(), newSecret()

	keptChat := sendEverywhere(t, server, ann, kept)
	chat := sendEverywhere(t, server, ann, ofChat)
	sendEverywhere(t, server, bob, ofUser)
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted"} })
	message := ann.Attach(keptChat, ofMessage.String(), "note.txt", ofMessage.String())
	ann.Wait(message.Str("task"))
	unfinished, _ := holdReply(model, ann, "It is "+ofReply.String())
	secrets := []string{ofChat.tail(), ofUser.tail(), ofMessage.tail(), ofReply.tail()}
	for _, text := range secrets {
		if len(server.FilesWith(text)) == 0 {
			t.Fatalf("%q was in no file to begin with", text)
		}
	}

	long := h.Words(10_000)
	model.On("Go on and on", h.Reply{Text: long, Pace: 10 * time.Millisecond})
	going := carol.Send("", "Go on and on")
	stream := carol.Stream(going.Task)
	go func() {
		for t.Context().Err() == nil {
			_, _ = carol.Try("GET", "/api/chat/search?q=word", nil)
			_, _ = carol.Try("PATCH", h.Records("sessions")+"/"+going.Session, h.Fields{"title": h.NewID()})
			time.Sleep(10 * time.Millisecond)
		}
	}()

	ann.Delete("sessions", chat).OK()
	ann.Delete("sessions", unfinished.Session).OK()
	server.Superuser().Delete("messages", message.Str("id")).OK()
	server.Owner().Delete("users", bob.ID).OK()
	server.AwaitErased(secrets...)

	carol.Cancel(going.Task).OK()
	if status := stream.UntilDone(); status != "cancelled" || !strings.HasPrefix(long, stream.Text) {
		t.Errorf("the other reply is %s, as %.100q", status, stream.Text)
	}
	if hits := ann.Get("/api/chat/search?q=" + kept.String()).OK(); hits.Str("items.0.session") != keptChat {
		t.Errorf("a search for what was kept finds %s", hits.Body)
	}
	server.CheckIntegrity()
}

func TestErasingResumesAfterAKill(t *testing.T) {
	t.Parallel()
	model := h.NewModel(t)
	server := h.Start(t, model.Env())
	ann, ofChat, ofFile := server.Member(), newSecret(), newSecret()
	model.Otherwise(func(*h.Call) h.Reply { return h.Reply{Text: "Noted"} }) // an echo would keep the file's text
	message := ann.Attach("", "Keep this", "note.txt", ofFile.String())
	ann.Wait(message.Str("task"))
	ann.Delete("sessions", sendEverywhere(t, server, ann, ofChat)).OK()
	server.Kill()
	// As if the kill had come between the commit of a message's delete and that of its file.
	_, err := server.DB("data.db").Exec(`DELETE FROM messages WHERE id = ?`, message.Str("id"))
	check(t, err)

	server.Start()
	server.AwaitErased(ofChat.tail(), ofFile.tail())
	server.CheckIntegrity()
}

func TestAnExpiredChatIsErasedUnasked(t *testing.T) {
	t.Parallel()
	server := h.Start(t, h.NewModel(t).Env(), h.Env{"CHATKEEP_QUICK_CHAT_TTL": "3s"})
	ann, s := server.Member(), newSecret()
	chat := ann.Ask("", s.String()).Session
	ann.Update("sessions", chat, h.Fields{"quick": true}).OK()
	server.AwaitErased(s.tail())
}

// unpackRelease1 fills the folder with the first release's data, open to all as it was then.
func unpackRelease1(t *testing.T, server *h.Server) {
	fixture, err := zip.OpenReader("../upgrade/testdata/v0.1.0.zip")
	check(t, err)
	defer fixture.Close()
	check(t, os.CopyFS(server.Dir, fixture))
	check(t, os.Remove(filepath.Join(server.Dir, "manifest.json")))
}

func TestWhatRelease1DeletedIsErasedOnce(t *testing.T) {
	t.Parallel()
	server := h.New(t, h.NewModel(t).Env(), h.Env{"CHATKEEP_QUICK_CHAT_TTL": "0"})
	unpackRelease1(t, server)
	inRows, inIndex, inJournal := newSecret(), newSecret(), newSecret()
	// The first release deleted like this. The gaps in the rowids would close if they were given anew.
	db := server.DB("data.db")
	_, err := db.Exec(`
		PRAGMA secure_delete = OFF;
		UPDATE sessions SET rowid = rowid * 1000;
		UPDATE messages SET rowid = rowid * 1000;
		INSERT INTO messages (id, content) VALUES ('gone', '` + strings.Repeat(inRows.String(), 50_000) + `');
		DELETE FROM messages WHERE id = 'gone';
		INSERT INTO search (rowid, terms) VALUES (1, '` + inIndex.String() + `');
		DELETE FROM search WHERE rowid = 1`)
	check(t, err)
	_, err = server.DB("journal.db").Exec(`
		PRAGMA secure_delete = FAST;
		INSERT INTO entries (task, kind, data) VALUES ('gone', 1, '` + strings.Repeat(inJournal.String(), 5000) + `');
		DELETE FROM entries WHERE task = 'gone'`)
	check(t, err)
	rowids := func() (all string) {
		check(t, db.QueryRow(`SELECT group_concat(id || rowid ORDER BY id) FROM (
			SELECT id, rowid FROM sessions UNION ALL SELECT id, rowid FROM messages WHERE rowid % 1000 = 0)`).Scan(&all))
		return all
	}
	before := rowids()
	for _, s := range []secret{inRows, inIndex, inJournal} {
		if len(server.FilesWith(s.tail())) == 0 {
			t.Fatal("nothing was left behind to begin with")
		}
	}

	server.Start()
	server.AwaitErased(inRows.tail(), inIndex.tail(), inJournal.tail())
	if after := rowids(); after != before {
		t.Errorf("the rowids were %s, and are %s", before, after)
	}
	server.Kill()
	server.Start()
	if n := strings.Count(server.Output(), "rewritten once"); n != 1 {
		t.Errorf("the databases were rewritten %d times", n)
	}
	server.CheckIntegrity()
}

// A large database takes words out of the search index directly, and does not merge it.
func TestDeletedTextLeavesALargeDatabase(t *testing.T) {
	t.Parallel()
	server := h.Start(t, h.NewModel(t).Env())
	ann, db, s := server.Member(), server.DB("data.db"), newSecret()
	_, err := db.Exec(`CREATE TABLE ballast (bytes);
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 130)
		INSERT INTO ballast SELECT zeroblob(1 << 20) FROM n`)
	check(t, err)
	kept := ann.Ask("", "Marmalade").Session
	ann.Delete("sessions", ann.Ask("", "Marmalade "+s.String()).Session).OK()
	server.AwaitErased(s.tail())

	var version int
	check(t, db.QueryRow(`SELECT v FROM search_config WHERE k = 'version'`).Scan(&version))
	if version != 5 {
		t.Errorf("the index has format %d, so secure-delete was not used", version)
	}
	if hits := ann.Get("/api/chat/search?q=marmalade").OK(); hits.Str("items.0.session") != kept {
		t.Errorf("a search for what was kept finds %s", hits.Body)
	}
	server.CheckIntegrity()
}
