// Package movein_test moves data in the shape of an Open WebUI's into the built binary.
// tests/openwebui does so with the real program.
package movein_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func start(t *testing.T, version string) (*h.Server, *h.WebUIData, *h.Model) {
	t.Parallel()
	model := h.NewModel(t)
	return h.Start(t), h.NewWebUIData(t, version, model), model
}

// moveIn returns the command's output with single spaces, so that a row of its table reads "People 5 0 0".
func moveIn(t *testing.T, server *h.Server, path string, flags ...string) string {
	t.Helper()
	output, err := server.Run(append([]string{"import", path, "--everyone"}, flags...)...)
	if err != nil {
		t.Fatalf("the move failed: %v\n%s", err, output)
	}
	return strings.Join(strings.Fields(output), " ")
}

func signIn(server *h.Server, name string) *h.Client {
	return server.SignInWith(name+"@example.com", h.WebUIPassword)
}

func canSignIn(server *h.Server, name, password string) bool {
	login := h.Fields{"identity": name + "@example.com", "password": password}
	return server.Guest().Post("/api/collections/users/auth-with-password", login).Status == 200
}

// all lists one field of the records that a user can read, in order.
func all(user *h.Client, collection, field string) string {
	values := user.List(collection, "").OK().Strs("items.#." + field)
	slices.Sort(values)
	return strings.Join(values, ", ")
}

// one returns the record whose field has this value.
func one(t *testing.T, user *h.Client, collection, field, value string) h.JSON {
	t.Helper()
	list := user.List(collection, fmt.Sprintf("%s = %q", field, value)).OK()
	h.Equal(t, "the "+collection+" with "+value, list.Num("totalItems"), 1)
	return list.At("items.0")
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe gives the time and content of a folder and of everything in it. Even a file that
// was made and removed again changes its folder's time.
func describe(t *testing.T, folder string) (lines []string) {
	t.Helper()
	must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // a folder has none
		lines = append(lines, fmt.Sprintf("%s %v %x", path, info.ModTime(), sha256.Sum256(content)))
		return nil
	}))
	return lines
}
