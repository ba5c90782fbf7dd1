package chat_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
)

// purgeOnce does one round of the work on files.
func purgeOnce(db *chattest.DB) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	db.Chats.Purge(ended)
}

func TestPurgeDeletesTheUnsavedUploadsOfADeadProcessOnly(t *testing.T) {
	db := chattest.New(t)
	ann := db.AddUser(access.Member).Actor()
	prepare := func(id string) (chat.Prompt, string) {
		file, err := filesystem.NewFileFromBytes([]byte("text"), "notes.txt")
		db.Must(err)
		prompt := chat.Prompt{ID: id, Files: []*filesystem.File{file}}
		discardUnused, err := db.Chats.Prepare(ann, &prompt)
		db.Must(err)
		t.Cleanup(discardUnused)
		return prompt, filepath.Join(db.App.DataDir(), "storage", "messages_collection", id, file.Name)
	}
	wantFile := func(path string, want bool) {
		t.Helper()
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s should exist: %v, but: %v", path, want, err)
		}
	}
	sent, saved := prepare("aaaaaaaaaaaaaaa")
	_, err := db.Chats.Send(ann, sent)
	db.Must(err)
	_, unsaved := prepare("bbbbbbbbbbbbbbb")
	halfWritten := unsaved + ".123.tmp"
	db.Must(os.WriteFile(halfWritten, []byte("te"), 0o600))

	purgeOnce(db)
	wantFile(unsaved, true)

	// Nobody holds the lock of a new file, as after a crash.
	db.Must(os.Remove(filepath.Join(db.App.DataDir(), chat.UploadLockFile)))
	purgeOnce(db)
	wantFile(saved, true)
	for _, path := range []string{unsaved, halfWritten, filepath.Dir(unsaved)} {
		wantFile(path, false)
	}
}

func TestARefusedMessageStoresNoFile(t *testing.T) {
	db := chattest.New(t)
	ann, admin := db.AddUser(access.Member).Actor(), db.AddUser(access.Admin).Actor()
	session := db.Ask(ann, chat.Prompt{Content: "Hello"}, "Hi").Session()
	file, err := filesystem.NewFileFromBytes([]byte("text"), "notes.txt")
	db.Must(err)

	_, err = db.Chats.Send(admin, chat.Prompt{Session: session, Files: []*filesystem.File{file}})
	if _, absent := os.Stat(filepath.Join(db.App.DataDir(), "storage")); err == nil || absent == nil {
		t.Errorf("in someone else's chat: %v, and the storage: %v", err, absent)
	}

	for value, want := range map[any]string{"absent.png": "files", file: ""} {
		message, err := db.Chats.NewMessage()
		db.Must(err)
		message.SetSession(session)
		message.SetRole(chat.RoleUser)
		message.SetFiles(value)
		if err := db.Chats.Import(message); faultyField(err) != want || (want == "" && err != nil) {
			t.Errorf("a message with a %T: %v", value, err)
		}
	}
}
