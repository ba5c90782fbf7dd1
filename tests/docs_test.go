package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryFieldIsDocumented(t *testing.T) {
	server, _, _ := startChat(t)
	page, err := os.ReadFile("../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	root := server.Superuser()
	for _, name := range []string{"users", "workspaces", "folders", "providers", "agents", "sessions", "messages", "tasks", "feedback"} {
		row := string(regexp.MustCompile("\n\\| \\[?`" + name + "`\\S* \\|.*").Find(page))
		for _, field := range root.Get("/api/collections/" + name).OK().Get("fields").Array() {
			isStock := field.Get("system").Bool() || field.Get("type").Str == "autodate"
			if !isStock && !field.Get("hidden").Bool() && !strings.Contains(row, "`"+field.Get("name").Str+"`") {
				t.Errorf("docs/api.md lacks %s.%s", name, field.Get("name"))
			}
		}
	}
}
