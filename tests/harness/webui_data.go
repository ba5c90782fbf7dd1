package harness

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

//go:embed webui/*.sql
var webUIScripts embed.FS

// WebUIPassword is everyone's in a WebUIData.
const WebUIPassword = "öld password"

// WebUIUploads are the files in a WebUIData's folder of uploads.
var WebUIUploads = map[string]string{
	"f-lease_lease.md":        "The rent is 900 a month.",
	"f-door_door.png":         "\x89PNG\r\n\x1a\n a door",
	"f-handbook_handbook.txt": "Holidays are booked two weeks ahead.",
}

// WebUIData is a folder in the shape of an Open WebUI's, with the team of webui/team.sql.
type WebUIData struct {
	Dir, Database string

	t testing.TB
}

// NewWebUIData writes the data of version "0.6" or "0.12", whose one connection is to model.
func NewWebUIData(t testing.TB, version string, model *Model) *WebUIData {
	t.Helper()
	dir := t.TempDir()
	w := &WebUIData{Dir: dir, Database: filepath.Join(dir, "webui.db"), t: t}
	team, errTeam := webUIScripts.ReadFile("webui/team.sql")
	rest, errRest := webUIScripts.ReadFile("webui/" + version + ".sql")
	err := errors.Join(errTeam, errRest, os.Mkdir(filepath.Join(dir, "uploads"), 0o700))
	for name, content := range WebUIUploads {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "uploads", name), []byte(content), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	w.Exec(string(team) + strings.ReplaceAll(string(rest), "MODEL_URL", model.URL))
	return w
}

// Connect opens the database as a running Open WebUI has it open. The caller closes it.
func (w *WebUIData) Connect() *sqlite3.Conn {
	w.t.Helper()
	conn, err := sqlite3.Open(w.Database)
	if err == nil {
		err = conn.Exec("PRAGMA synchronous = OFF")
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return conn
}

// Exec changes the database.
func (w *WebUIData) Exec(statements string) {
	w.t.Helper()
	conn := w.Connect()
	if err := errors.Join(conn.Exec(statements), conn.Close()); err != nil {
		w.t.Fatal(err)
	}
}

// AddChats gives Bo so many more chats. Each has so many messages, "Message 0" and so on, with padding after that.
func (w *WebUIData) AddChats(chats, messages int, padding string) {
	w.t.Helper()
	w.Exec(fmt.Sprintf(`
		WITH RECURSIVE
			chats(c) AS (VALUES (1) UNION ALL SELECT c + 1 FROM chats WHERE c < %d),
			messages(m) AS (VALUES (0) UNION ALL SELECT m + 1 FROM messages WHERE m + 1 < %d),
			history(text) AS MATERIALIZED (
				SELECT json_object('history', json_object('messages', json_group_object('m' || m, json_object(
					'role', iif(m %% 2, 'assistant', 'user'), 'parentId', 'm' || (m - 1),
					'content', 'Message ' || m || %s, 'model', 'stand-in'))))
				FROM messages)
		INSERT INTO chat (id, user_id, title, chat, created_at)
		SELECT 'many-' || c, 'u-bo', 'Chat ' || c, text, 1700000000 FROM chats, history`,
		chats, messages, sqlite3.Quote(padding)))
}
