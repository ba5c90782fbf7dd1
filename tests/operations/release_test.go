package operations_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

func TestAReleaseUnpacksAndAnswers(t *testing.T) {
	dist := t.TempDir()
	run := func(dir string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Env = dir, append(command.Environ(), "DIST="+dist)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	name := "chatkeep_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	run("../..", "deploy/release.sh", "v1.2.3", runtime.GOOS+"/"+runtime.GOARCH)
	h.Equal(t, "the checksum", run(dist, "shasum", "-a", "256", "-c", "checksums.txt"), name+".tar.gz: OK")
	run(dist, "tar", "-xzf", name+".tar.gz")

	binary := dist + "/" + name + "/chatkeep"
	h.Equal(t, "the version", run(dist, binary, "--version"), "chatkeep version v1.2.3")
	t.Setenv("CHATKEEP_TEST_BINARY", binary)
	model := h.NewModel(t)
	ann := h.Start(t, model.Env()).Member()
	model.On("Write", h.Reply{Text: longReply})
	h.Equal(t, "the reply", ann.Wait(ann.Send("", "Write").Task).Str("response"), longReply)
}
