package mcp

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func lookUp(name string) (string, bool) {
	value, set := map[string]string{"KEY": "value of KEY"}[name]
	return value, set
}

const savedFile = `// Copied from another client
{
  "globalShortcut": "",
  "mcpServers": {
    "My Files": {
      "type": "stdio", "command": "npx", /* as its page says */
      "args": ["-y", "https://example.com/a//b", 8080, "echo ${MINE}",],
      "env": {"KEY": "${env:KEY}", "DEBUG": true, "MODE": "${MODE:-quick}"},
      "autoApprove": [],
    },
    "remote": {"url": "https://example.com/mcp", "headers": {"X-Key": "${KEY}"}},
    "keyless": {"command": "x", "env": {"KEY": "${OTHER}"}},
    "empty": {},
    "web": {"command": "x", "disabled": true},
  },
}`

func TestFileIsReadAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(savedFile)
	for form, content := range map[string]string{
		"plain":   savedFile,
		"Notepad": "\ufeff" + strings.ReplaceAll(savedFile, "\n", "\r\n"),
		"UTF-16":  utf16,
		"VS Code": strings.Replace(savedFile, "mcpServers", "servers", 1),
	} {
		entries, err := parseFile([]byte(content), lookUp)
		if err != nil || len(entries) != 4 {
			t.Fatalf("%s: %v, %v", form, entries, err)
		}
		files := entries["my-files"]
		got := fmt.Sprint(files.Args, files.Env, files.fault, entries["remote"].Headers)
		want := "[-y https://example.com/a//b 8080 echo ${MINE}] " +
			"map[DEBUG:true KEY:value of KEY MODE:quick]map[X-Key:value of KEY]"
		if got != want {
			t.Errorf("%s: %s", form, got)
		}
		if !strings.Contains(entries["keyless"].fault, "OTHER") || !strings.Contains(entries["empty"].fault, "command") {
			t.Errorf("%s: faults are missing in %v", form, entries)
		}
	}
}

func TestBrokenFileNamesItsFault(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "line 1",
		`{"files": {"command": "x"}}`: `no "mcpServers"`,
		"{\"mcpServers\": {\n\"a\": {\n\"command\" \"x\"}}}": "line 3",
		"{\"mcpServers\": {\n\"a\": {\"args\": \"-y\"}}}":    "line 2",
		`{"mcpServers": {"history": {"command": "x"}}}`:      "built-in",
		`{"mcpServers": {"a b": {}, "a-b": {}}}`:             "both have the slug",
	} {
		if _, err := parseFile([]byte(content), lookUp); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add([]byte(savedFile))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, _ := parseFile(content, lookUp)
		for slug, e := range entries {
			if checkSlug(slug) != nil || (e.fault == "" && e.isProgram() == (e.URL != "")) {
				t.Errorf("accepted %q: %+v", slug, e)
			}
		}
	})
}
