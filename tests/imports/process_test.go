package imports_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// whole checks that each of the user's imported chats has every message once, and ends on the last.
func whole(t *testing.T, server *harness.Server, chats, messages int) {
	t.Helper()
	var all, good int
	err := server.DB("data.db").QueryRow(`
		SELECT count(*), total(messageCount = ?1
			AND (SELECT count(*) FROM messages WHERE session = s.id) = ?1
			AND (SELECT content FROM messages WHERE id = s.head) = 'Message ' || (?1 - 1))
		FROM sessions s WHERE channel = 'import'`, messages).Scan(&all, &good)
	if err != nil || all != chats || good != chats {
		t.Fatalf("%d of %d chats are whole, want %d (%v)", good, all, chats, err)
	}
}

func TestAnInterruptedImportIsRunAgain(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann := server.Member()
	file := list(gptChats(0, 12, 400)...)

	for _, interrupt := range []func(){server.Kill, server.Stop} {
		before := ann.List("messages", "").Num("totalItems")
		var sending errgroup.Group
		sending.Go(func() error {
			_, err := ann.Try(http.MethodPost, route, form(file))
			return err
		})
		harness.Eventually(t, "the import to be under way", func() bool {
			return ann.Get(harness.Records("messages")+"?perPage=1").Num("totalItems") > before || ann.Get(route).Str("state") == "done"
		})
		interrupt()
		_ = sending.Wait()
		server.Start()
	}
	harness.Equal(t, "chats", upload(ann, file).OK().Num("found"), 12)
	whole(t, server, 12, 400)
}

func TestAnImportGoesOnWhenItsCallerLeaves(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann := server.Member()
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	request, err := ann.Request(ctx, http.MethodPost, route, form(list(gptChats(0, 10, 200)...)))
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			response.Body.Close()
		}
	}()
	harness.Eventually(t, "progress", func() bool {
		status := ann.Get(route)
		return status.Num("done") > 0 || status.Str("state") == "done"
	})
	leave()
	harness.Eventually(t, "the end", func() bool { return ann.Get(route).Str("state") == "done" })
	whole(t, server, 10, 200)
}

func TestUploadsThatNeverEnd(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	ann := server.Member()
	begin := func(length int64) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: chatkeep\r\nAuthorization: %s\r\nContent-Length: %d\r\n"+
			"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\nContent-Disposition: form-data; name=file\r\n\r\n[", route, ann.Token, length)
		return conn
	}
	reaches := func(state string) {
		harness.Eventually(t, "the state "+state, func() bool { return ann.Get(route).Str("state") == state })
	}

	answer, _ := bufio.NewReader(begin(17 << 30)).ReadString('\n')
	mentions(t, answer, "413")

	abandoned := begin(1000)
	reaches("uploading")
	abandoned.Close()
	reaches("failed")
	mentions(t, ann.Get(route).Str("error"), "broke off")

	begin(1000)
	reaches("uploading")
	server.Stop()
}

func TestCommandsBesideAServer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.NewModel(t).Env())
	ann, bob := server.Member(), server.Member()
	page := ann.Realtime("chat/me")
	path := saved(t, list(append(gptChats(0, 20, 70), fields{"title": "Bad\x1b[2J", "mapping": nil})...))

	var commands errgroup.Group
	outputs := make([]string, 2)
	for i := range outputs {
		commands.Go(func() (err error) {
			outputs[i], err = server.Run("import", path, "--user", ann.Email)
			return err
		})
	}
	ended := make(chan error, 1)
	go func() { ended <- commands.Wait() }()
	for len(ended) == 0 {
		bob.Ask("", "Still there?")
	}
	if err := <-ended; err != nil {
		t.Fatal(err, outputs)
	}
	mentions(t, outputs[0], "Chats from ChatGPT: 21 found", `Skipped "Bad\x1b[2J"`)
	whole(t, server, 20, 70)
	page.Await("chat/me", map[string]string{"action": "resync"})

	known := list(gptChats(0, 2, 70)...)
	for want, args := range map[string][]string{
		"--user EMAIL":       {path},
		"nobody@example.com": {path, "--user", "nobody@example.com"},
		"no such file":       {path + ".zip", "--user", ann.Email},
		"is not a file":      {filepath.Dir(path), "--user", ann.Email},
		"ends too early":     {saved(t, known[:len(known)-9]), "--user", ann.Email},
		"none of the chats":  {saved(t, `[{"mapping": {}}]`), "--user", ann.Email},
	} {
		output, err := server.Run(append([]string{"import"}, args...)...)
		if mentions(t, output, want); err == nil {
			t.Errorf("import %v succeeded", args)
		}
	}
}

func TestACommandCreatesNoDataFolder(t *testing.T) {
	t.Parallel()
	server := harness.New(t)
	server.Dir = filepath.Join(t.TempDir(), "pb_dtaa")
	for _, args := range [][]string{
		{"import", saved(t, list(gptChats(0, 1, 2)...)), "--user", harness.OwnerEmail},
		{"export", "-", "--user", harness.OwnerEmail},
		{"reindex"},
	} {
		output, err := server.Run(args...)
		mentions(t, output, "no Chatkeep data in "+server.Dir, "--dir")
		if _, missing := os.Stat(server.Dir); err == nil || missing == nil {
			t.Fatalf("%s succeeded, or made the folder", args[0])
		}
	}
}

func importCommand(t *testing.T, server *harness.Server, chats []any) *exec.Cmd {
	return exec.CommandContext(t.Context(), harness.Binary(t),
		"import", saved(t, list(chats...)), "--user", harness.OwnerEmail, "--dir", server.Dir, "--dev=false")
}

func TestAnInterruptedCommandFails(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	owner, command := server.Owner(), importCommand(t, server, gptChats(0, 5000, 1))
	var output strings.Builder
	command.Stderr = &output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "a chat", func() bool { return owner.Get("/api/chat/sessions?perPage=1").Num("totalItems") > 0 })
	if err := command.Process.Signal(os.Interrupt); err != nil || command.Wait() == nil {
		t.Fatalf("the command did not fail (%v)", err)
	}
	mentions(t, output.String(), "run the command again")
}

func TestACommandWaitsForABackup(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	// The test stands in for a slow backup: it holds the lock, and has a file in the folder.
	lock := flock.New(filepath.Join(server.Dir, "backup.lock"))
	partial := filepath.Join(server.Dir, ".pb_temp_to_delete", "pb_backup")
	if err := errors.Join(lock.Lock(), os.MkdirAll(partial, 0o700)); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()

	command := importCommand(t, server, gptChats(0, 1, 2))
	stderr, err := command.StderrPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	mentions(t, line, "Waiting for a backup")
	_, err = os.Stat(partial)
	if err := errors.Join(err, lock.Unlock(), command.Wait()); err != nil {
		t.Fatal(err)
	}

	// A real backup takes that lock.
	if err := os.Remove(lock.Path()); err != nil {
		t.Fatal(err)
	}
	server.Superuser().Post("/api/backups", fields{"name": "now.zip"}).OK()
	if _, err := os.Stat(lock.Path()); err != nil {
		t.Fatal(err)
	}
}
