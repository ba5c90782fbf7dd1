//go:build services && linux

package services_test

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/app/extract"
	"github.com/chatkeep/chatkeep/app/extract/extracttest"
	"github.com/chatkeep/chatkeep/tests/harness"
)

// image is the Dockerfile's last stage, around the program under test, in a storage folder of its own.
type image struct{ storage string }

func buildImage(t *testing.T) image {
	if _, err := exec.LookPath("buildah"); err != nil || os.Geteuid() != 0 {
		t.Skip("needs buildah, and root")
	}
	stage := t.TempDir() // stands in for the first stage, whose base image would have to be pulled
	const script = `mkdir -p etc/ssl/certs out/folders/data && mkdir -m 1777 out/folders/tmp &&
		touch etc/ssl/certs/ca-certificates.crt && install "$0" out/chatkeep`
	fill := program(t, "sh", "-c", script, harness.Binary(t))
	fill.Dir = stage
	outputOf(t, fill)
	_, last, _ := strings.Cut(recipe(t, "../Dockerfile"), "FROM scratch")
	source := t.TempDir()
	writeFile(t, source, "Dockerfile", "FROM scratch"+last)
	built := image{t.TempDir()}
	outputOf(t, built.buildah(t, "build", "--build-context", "build="+stage, "--tag", "chatkeep", source))
	return built
}

func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var problems strings.Builder
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &problems)
	}
	return strings.TrimSpace(string(output))
}

func (i image) buildah(t *testing.T, args ...string) *exec.Cmd {
	storage := []string{"--root", i.storage + "/root", "--runroot", i.storage + "/run", "--storage-driver", "vfs"}
	cmd := program(t, "buildah", slices.Concat(storage, args)...)
	cmd.Env = append(cmd.Env, "BUILDAH_ISOLATION=chroot")
	return cmd
}

// run returns a command in a new container with no capabilities, under a seccomp profile unless that is empty.
func (i image) run(t *testing.T, profile string, options []string, command ...string) *exec.Cmd {
	from := []string{"from", "--pull-never"}
	if profile != "" {
		from = append(from, "--security-opt", "seccomp="+profile)
	}
	container := outputOf(t, i.buildah(t, append(from, "chatkeep")...))
	run := []string{"run", "--cap-drop", "ALL"}
	return i.buildah(t, slices.Concat(run, options, []string{container, "--"}, command)...)
}

// serve starts the image's server, with a /tmp that it cannot write.
func (i image) serve(t *testing.T, profile string) *harness.Server {
	server := harness.New(t)
	if err := os.Chown(server.Dir, 65532, 65532); err != nil {
		t.Fatal(err)
	}
	options := []string{"--volume", server.Dir + ":/data", "--volume", t.TempDir() + ":/tmp:ro"}
	for name, value := range server.Env {
		options = append(options, "--env", name+"="+value)
	}
	cmd := i.run(t, profile, options, "chatkeep", "serve", "--http", strings.TrimPrefix(server.URL, "http://"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	runInBackground(t, cmd)
	harness.Eventually(t, "the container to answer", func() bool {
		res, err := server.Guest().Try(http.MethodGet, "/api/health", nil)
		return err == nil && res.Status == http.StatusOK
	})
	return server
}

// readLargePDF uploads a PDF too large to wait in memory, and reports whether the engine was compiled for it.
func readLargePDF(t *testing.T, server *harness.Server) (compiled bool) {
	owner := server.Owner()
	file := extracttest.File{Pages: []string{extracttest.Text(50, 700, "Herons fish at dawn")}, Padding: 20 << 20}.Bytes()
	workspace := owner.Create("workspaces", harness.Fields{"name": "Birds"}).OK().Str("id")
	id := owner.Create("documents", harness.Form{
		Fields: map[string]string{"workspace": workspace},
		Files:  []harness.File{{Field: "file", Name: "birds.pdf", Data: file}},
	}).OK().Str("id")
	// The reader yields to all else, so on a busy machine only its own time limit bounds this wait.
	for status := ""; status != "ready"; time.Sleep(100 * time.Millisecond) {
		document := owner.View("documents", id).OK()
		status = document.Str("status")
		if status == "failed" {
			t.Fatal(document.Str("error"))
		}
	}
	found := owner.Get("/api/chat/documents/search?q=herons&workspace=" + workspace).OK()
	if found.Str("items.0.text") != "Herons fish at dawn" {
		t.Errorf("the search gives %s", found.Body)
	}
	code, _ := filepath.Glob(filepath.Join(server.Dir, "pb_data", extract.CacheFolder, "code", "*", "*"))
	return len(code) > 0
}

func TestDocumentsAreReadInTheImage(t *testing.T) {
	built := buildImage(t)
	unit := recipe(t, "chatkeep.service")
	t.Run("under the unit's filters", func(t *testing.T) {
		if !readLargePDF(t, built.serve(t, seccompProfile(t, unit))) {
			t.Error("the PDF engine was not compiled")
		}
	})
	t.Run("under a unit that forbids executable memory", func(t *testing.T) {
		if readLargePDF(t, built.serve(t, seccompProfile(t, unit+denyExecutableMemory))) {
			t.Error("the profile has no effect")
		}
	})
	t.Run("Node runs under the unit's filters", func(t *testing.T) {
		node := outputOf(t, program(t, "node", "-p", "process.execPath"))
		installation := filepath.Dir(filepath.Dir(node)) // it may have libraries of its own
		options := []string{"--volume", installation + ":/node:ro", "--env", "LD_LIBRARY_PATH=/node/lib"}
		for _, libraries := range []string{"/lib", "/lib64", "/usr/lib"} {
			if _, err := os.Stat(libraries); !errors.Is(err, os.ErrNotExist) {
				options = append(options, "--volume", libraries+":"+libraries+":ro")
			}
		}
		const hotLoop = "let sum = 0; for (let i = 0; i < 1e7; i++) sum += i % 2; sum"
		if sum := outputOf(t, built.run(t, seccompProfile(t, unit), options, "/node/bin/node", "-p", hotLoop)); sum != "5000000" {
			t.Errorf("Node printed %q", sum)
		}
	})
}
