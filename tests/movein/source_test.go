package movein_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestARunningOpenWebUIIsReadAndNotWritten(t *testing.T) {
	server, data, _ := start(t, "0.12")
	running := data.Connect()
	defer running.Close()
	must(t, running.Exec(`UPDATE chat SET title = 'Only in the log' WHERE id = 'c-lease'`))
	before := describe(t, data.Dir)
	mentions(t, strings.Join(before, "\n"), "webui.db-wal")

	moveIn(t, server, data.Database)
	h.Equal(t, "the source", describe(t, data.Dir), before)
	h.Equal(t, "Ann's chats", all(signIn(server, "ann"), "sessions", "title"), "Only in the log")
	h.Equal(t, "copies of the database", server.FilesWith("Ann likes tea"), []string(nil))
}

func TestNoFileOutsideTheUploadsIsRead(t *testing.T) {
	server, data, _ := start(t, "0.12")
	const secret = "Not for any chat"
	outside := filepath.Join(data.Dir, "secret.txt")
	must(t, os.WriteFile(outside, []byte(secret), 0o600))
	must(t, os.Symlink("../secret.txt", filepath.Join(data.Dir, "uploads", "relative")))
	must(t, os.Symlink(outside, filepath.Join(data.Dir, "uploads", "absolute")))
	for i, path := range []string{outside, "../secret.txt", `..\secret.txt`, "relative", "absolute", "..", ".", ""} {
		data.Exec(fmt.Sprintf(`
			INSERT INTO file VALUES ('x%d', 'u-bo', '/../../secret.txt', %s, NULL);
			INSERT INTO knowledge_file VALUES ('k-handbook', 'x%[1]d');
			UPDATE chat SET chat = json_insert(chat, '$.history.messages.q.files[#]', json_object('id', 'x%[1]d'))
			WHERE id = 'c-cats'`, i, sqlite3.Quote(path)))
	}
	mentions(t, moveIn(t, server, data.Dir), "Documents 2 0 8", "attachments 2, attachments by name only 9")

	// Nor does the folder itself lead elsewhere.
	must(t, os.RemoveAll(filepath.Join(data.Dir, "uploads")))
	must(t, os.Symlink(".", filepath.Join(data.Dir, "uploads")))
	mentions(t, moveIn(t, server, data.Dir), "uploads is a link", "attachments 0,")
	h.Equal(t, "files with the secret", server.FilesWith(secret), []string(nil))
}

func TestOddRowsCostOnlyThemselves(t *testing.T) {
	server, data, _ := start(t, "0.12")
	data.Exec(`
		UPDATE "group" SET parent_group_id = 'g-contracts' WHERE id = 'g-legal';
		UPDATE folder SET parent_id = 'd-flat' WHERE id = 'd-home';
		UPDATE model SET base_model_id = 'secret' WHERE id = 'secret';
		UPDATE auth SET password = replace(password, '$04$', '$31$') WHERE id = 'u-bo';
		UPDATE user SET name = CAST(x'41ff' AS TEXT), role = 'owner' WHERE id = 'u-root';
		INSERT INTO user (id) VALUES ('u-null');
		INSERT INTO model (id) VALUES ('null');
		INSERT INTO prompt (command, user_id, content) VALUES
			('a b', 'u-ann', '1'), ('A-B', 'u-ann', '2'), ('c', 'u-ann', '');
		INSERT INTO chat (id, user_id, title, chat) VALUES ('c-null', 'u-ann', 'Red' || char(27) || '[31m', NULL);
		CREATE TABLE "new ""thing""" (a); INSERT INTO "new ""thing""" VALUES (1);
		DROP TABLE memory;
		CREATE VIEW memory AS WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT i FROM n`)
	mentions(t, moveIn(t, server, data.Dir), "People 5 0 1", "Prompts 5 0 1", "Chats 2 0 3",
		`"Red\x1b[31m"`, `unknown table "new \"thing\"" (1)`, `need a new password: "bo@example.com"`)
	root := one(t, server.Owner(), "users", "name", "A\ufffd")
	h.Equal(t, "an unknown role", root.Str("role")+" "+root.Str("suspended"), "member true")
	h.Equal(t, "Ann's prompts", all(signIn(server, "ann"), "prompts", "command"), "a-b, a-b-2, haiku, mine, review")
}

func TestDataThatCannotBeReadChangesNothing(t *testing.T) {
	server, _, model := start(t, "0.12")
	write := func(path, content string) { must(t, os.WriteFile(path, []byte(content), 0o600)) }
	for cause, spoil := range map[string]func(*h.WebUIData){
		"no such file":              func(w *h.WebUIData) { must(t, os.Remove(w.Database)) },
		"neither a SQLite database": func(w *h.WebUIData) { write(w.Database, `[{"chat": {}}]`) },
		"the zip is damaged":        func(w *h.WebUIData) { write(w.Database, "PK\x03\x04") },
		"not Open WebUI's":          func(w *h.WebUIData) { w.Exec(`DROP TABLE auth`) },
		"older than 0.4":            func(w *h.WebUIData) { w.Exec(`DROP TABLE "group"`) },
		"no column chat.chat":       func(w *h.WebUIData) { w.Exec(`ALTER TABLE chat DROP chat`) },
		"a write is unfinished":     func(w *h.WebUIData) { write(w.Database+"-journal", "pages") },
		"damaged or incomplete": func(w *h.WebUIData) {
			w.AddChats(20, 100, "") // only chats are in the part that is lost
			file, err := os.OpenFile(w.Database, os.O_WRONLY, 0)
			must(t, err)
			_, err = file.WriteAt(make([]byte, 8192), 200<<10)
			must(t, errors.Join(err, file.Close()))
		},
	} {
		data := h.NewWebUIData(t, "0.6", model)
		spoil(data)
		output, err := server.Run("import", data.Dir, "--everyone")
		h.Equal(t, "the failure of "+cause, err != nil, true)
		mentions(t, output, cause)
	}
	h.Equal(t, "users", all(server.Owner(), "users", "email"), h.OwnerEmail)
}

func TestAnExportOfSeveralPeopleIsRefusedWhole(t *testing.T) {
	t.Parallel()
	server := h.Start(t)
	admin := server.Admin()
	export := func(owners ...string) h.Form {
		var entries []string
		for i, owner := range owners {
			entries = append(entries, fmt.Sprintf(`{"id": "c%d", "user_id": %q, "chat": {"history": {"messages":
				{"q": {"role": "user", "content": "Hello"}}}}}`, i, owner))
		}
		return fileForm("all-chats-export.json", []byte("[{}, "+strings.Join(entries, ",")+"]"))
	}
	refusal := admin.Post("/api/chat/import", export("u-ann", "u-ann", "u-bo")).Want(400)
	mentions(t, refusal.Body, "several people", "--everyone")
	h.Equal(t, "chats", admin.List("sessions", "").Num("totalItems"), 0)
	h.Equal(t, "one person's", admin.Post("/api/chat/import", export("u-ann", "u-ann")).OK().Num("imported"), 2)
}
