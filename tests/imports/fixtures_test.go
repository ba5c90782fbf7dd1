// Package imports_test imports exports, written here, into the built binary.
package imports_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

const (
	route   = "/api/chat/import"
	picture = "\x89PNG\r\n\x1a\n a small picture"
)

type fields = harness.Fields

// gptChat is a ChatGPT conversation of one branch, whose messages are m0, m1 and so on.
func gptChat(id, title string, texts ...string) fields {
	mapping, parent := fields{"root": fields{"message": nil}}, "root"
	for i, text := range texts {
		key := fmt.Sprint("m", i)
		mapping[key] = fields{"parent": parent, "message": fields{
			"author": fields{"role": []string{"user", "assistant"}[i%2]}, "create_time": 1700000000 + i,
			"content": fields{"content_type": "text", "parts": []string{text}}, "metadata": fields{"model_slug": "gpt-4o"},
		}}
		parent = key
	}
	return fields{"id": id, "title": title, "create_time": 1699999999, "current_node": parent, "mapping": mapping}
}

// gptChats makes count chats of so many messages each.
func gptChats(from, count, messages int) (chats []any) {
	texts := make([]string, messages)
	for i := range texts {
		texts[i] = fmt.Sprint("Message ", i)
	}
	for i := from; i < from+count; i++ {
		chats = append(chats, gptChat(fmt.Sprint("chat-", i), fmt.Sprint("Chat ", i), texts...))
	}
	return chats
}

func list(chats ...any) string {
	text, _ := json.Marshal(chats)
	return string(text)
}

// zipped takes names and contents by turns.
func zipped(entries ...string) string {
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		w, _ := z.Create(entries[i])
		_, _ = w.Write([]byte(entries[i+1]))
	}
	_ = z.Close()
	return file.String()
}

func form(file string) harness.Form {
	return harness.Form{Files: []harness.File{{Field: "file", Name: "export", Data: []byte(file)}}}
}

func upload(user *harness.Client, file string) harness.Response { return user.Post(route, form(file)) }

func saved(t *testing.T, file string) string {
	path := filepath.Join(t.TempDir(), "export.json")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func counts(report harness.Response) string {
	report.OK()
	return fmt.Sprintf("%d found: %d imported, %d updated, %d unchanged, %d skipped; %d messages", report.Num("found"),
		report.Num("imported"), report.Num("updated"), report.Num("unchanged"), report.Num("skipped.#"), report.Num("messages"))
}

// session returns the user's only chat of that title.
func session(t *testing.T, user *harness.Client, title string) harness.JSON {
	t.Helper()
	found := user.List("sessions", fmt.Sprintf("title = %q && owner = %q", title, user.ID)).OK()
	harness.Equal(t, "chats called "+title, found.Num("totalItems"), 1)
	return found.At("items.0")
}

func branch(user *harness.Client, session string) string {
	return strings.Join(user.Transcript(session).Strs("items.#.content"), " | ")
}

func download(user *harness.Client, message harness.JSON) string {
	token := user.Post("/api/files/token", nil).OK().Str("token")
	return user.Get("/api/files/messages/" + message.Str("id") + "/" + message.Str("files.0") + "?token=" + token).OK().Body
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in: %s", word, text)
		}
	}
}
