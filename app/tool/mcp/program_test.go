//go:build unix

package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/tool"
)

// withPrograms starts a world whose config file has these entries.
func withPrograms(t *testing.T, entries map[string]any) *world {
	content, _ := json.Marshal(map[string]any{"mcpServers": entries})
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return newWorld(t, path)
}

func thisProgram(starts string, shared bool) map[string]any {
	env := map[string]string{"ROLE": "program", "STARTS": starts}
	return map[string]any{"command": os.Args[0], "env": env, "shared": shared}
}

func TestProgramGetsOnlyItsOwnEnvironmentAndOneUser(t *testing.T) {
	t.Parallel()
	starts := filepath.Join(t.TempDir(), "starts")
	w := withPrograms(t, map[string]any{"own": thisProgram(starts, false), "shared": thisProgram(starts, true)})
	if env := w.text("ann", "own", "env"); env != "ROLE=program STARTS="+starts {
		t.Errorf("its environment is %s", env)
	}
	if ann := w.text("ann", "own", "pid"); ann == w.text("bob", "own", "pid") || ann != w.text("ann", "own", "pid") {
		t.Error("each user must have one process")
	}
	if w.text("ann", "shared", "pid") != w.text("bob", "shared", "pid") {
		t.Error("a shared program ran twice")
	}
}

func TestProgramIsRestartedWhenItDies(t *testing.T) {
	t.Parallel()
	starts := filepath.Join(t.TempDir(), "starts")
	w := withPrograms(t, map[string]any{"lab": thisProgram(starts, true)})
	for i, name := range []string{"die", "flood"} {
		before := w.text("ann", "lab", "pid")
		_, err := w.run("ann", "lab", name)
		if !errors.Is(err, tool.ErrUnknown) || errors.Is(err, errTooLarge) != (name == "flood") {
			t.Errorf("%s gave %v", name, err)
		}
		eventually(t, "a new start, unasked", func() bool {
			log, _ := os.ReadFile(starts)
			return len(log) == i+2
		})
		if w.text("ann", "lab", "pid") == before {
			t.Error("the old process answered")
		}
	}
}

func TestProgramThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	w := withPrograms(t, map[string]any{
		"missing": map[string]any{"command": "no-such-program"},
		"failing": map[string]any{
			"command": "sh", "args": []string{"-c", `echo "bad key $KEY" >&2; exit 3`},
			"env": map[string]string{"KEY": "very-secret"},
		},
	})
	for slug, want := range map[string]string{"missing": "not found", "failing": "(exit status 3)\nbad key …"} {
		record, err := records.First[Record](w.App, dbx.HashExp{"slug": slug})
		w.Must(err)
		record, err = w.registry.Check(t.Context(), record.Id, "")
		w.Must(err)
		if !strings.Contains(record.Failure(), want) {
			t.Errorf("%s: %s", slug, record.Failure())
		}
		offer := w.executor.Offer(context.Background(), callerOf("ann", slug))
		if !strings.Contains(fmt.Sprint(offer.Notices), string(errDown)) {
			t.Errorf("a user is told %q", offer.Notices)
		}
	}
}
