package harness

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/spf13/cast"
)

// The login of the owner and the superuser. Every other user has the same password.
const (
	OwnerEmail = "owner@example.com"
	Password   = "correct horse battery"
)

// Env holds environment variables. An empty value leaves one unset.
type Env map[string]string

// Server is a chatkeep process with its data folder and address, which outlast restarts.
type Server struct {
	URL string
	Dir string
	// Env takes effect at the next start.
	Env Env
	// Binary, if set, runs in place of the program under test.
	Binary string

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
	output syncBuffer

	owner, superuser *Client
}

// Start runs a server with empty databases, and waits until it answers. For an empty folder, use New.
func Start(t testing.TB, envs ...Env) *Server {
	t.Helper()
	s := New(t, envs...)
	s.skipMigrations()
	s.Start()
	return s
}

// New prepares a server without starting it. Unless envs say otherwise, it has
// an owner, and takes titles from prompts so that a model sees replies alone.
func New(t testing.TB, envs ...Env) *Server {
	t.Helper()
	s := &Server{t: t, URL: "http://" + FreeAddress(t), Dir: t.TempDir(), Env: Env{
		"CHATKEEP_OWNER_EMAIL":    OwnerEmail,
		"CHATKEEP_OWNER_PASSWORD": Password,
		"CHATKEEP_TITLES":         "prompt",
	}}
	for _, env := range envs {
		maps.Copy(s.Env, env)
	}
	t.Cleanup(func() {
		s.Kill()
		output := s.Output()
		for _, sign := range []string{"panic: ", "fatal error: ", "WARNING: DATA RACE"} {
			if strings.Contains(output, sign) {
				t.Errorf("the server printed %q", sign)
			}
		}
		if t.Failed() {
			t.Logf("server output:\n%s", output)
		}
	})
	return s
}

// Start runs the server, at first or after Kill or Stop, and waits until it answers.
func (s *Server) Start() {
	s.t.Helper()
	cmd := s.command(context.Background(), "serve", "--http", strings.TrimPrefix(s.URL, "http://"))
	cmd.Stdout, cmd.Stderr = &s.output, &s.output
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // its outcome is in ProcessState
		close(exited)
	}()

	Eventually(s.t, "the server to answer", func() bool {
		select {
		case <-exited:
			s.t.Fatalf("the server did not start: %v", cmd.ProcessState)
		default:
		}
		res, err := s.Guest().Try(http.MethodGet, "/api/health", nil)
		return err == nil && res.Status == http.StatusOK
	})
}

// Kill ends the server with SIGKILL, if it runs.
func (s *Server) Kill() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill() // it may have ended already
		s.awaitExit()
	}
}

// Stop ends the server with SIGTERM, and expects a clean exit.
func (s *Server) Stop() {
	s.t.Helper()
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	if s.awaitExit(); !s.cmd.ProcessState.Success() {
		s.t.Fatalf("the server stopped with %v", s.cmd.ProcessState)
	}
}

func (s *Server) awaitExit() {
	s.t.Helper()
	select {
	case <-s.exited:
	case <-time.After(Patience):
		s.t.Fatal("the server does not exit")
	}
	CloseIdleConnections()
}

// Metrics scrapes a server that has CHATKEEP_METRICS_TOKEN. The names lack the prefix "chatkeep_".
func (s *Server) Metrics() map[string]float64 {
	s.t.Helper()
	all := map[string]float64{}
	for line := range strings.Lines(s.Guest().With("Authorization", "Bearer "+s.Env["CHATKEEP_METRICS_TOKEN"]).Get("/metrics").OK().Body) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			all[strings.TrimPrefix(name, "chatkeep_")] = cast.ToFloat64(value)
		}
	}
	return all
}

// PID is the id of the latest process.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Output is all that the server has printed, over all its starts.
func (s *Server) Output() string { return s.output.String() }

// Run runs a command to its end, with the server's folder and environment, and returns what it printed.
func (s *Server) Run(args ...string) (string, error) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	output, err := s.command(ctx, args...).CombinedOutput()
	if ctx.Err() != nil {
		s.t.Fatalf("chatkeep %v does not end:\n%s", args, output)
	}
	return string(output), err
}

func (s *Server) command(ctx context.Context, args ...string) *exec.Cmd {
	binary := s.Binary
	if binary == "" {
		binary = Binary(s.t)
	}
	cmd := exec.CommandContext(ctx, binary, slices.Concat(args, []string{"--dir", s.Dir})...)
	cmd.SysProcAttr = noOrphans
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CHATKEEP_") })
	for name, value := range s.Env {
		if value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// DB opens a database in the data folder, such as "data.db" or "journal.db".
func (s *Server) DB(name string) *sql.DB {
	s.t.Helper()
	address := fmt.Sprintf("file:%s?_pragma=busy_timeout(%d)", filepath.Join(s.Dir, name), Patience.Milliseconds())
	db, err := driver.Open(address, fts5.Register)
	if err != nil {
		s.t.Fatal(err)
	}
	// An idle connection would keep the write-ahead log alive over a crash.
	db.SetMaxIdleConns(0)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

// CheckIntegrity has SQLite check the data and the journal.
func (s *Server) CheckIntegrity() {
	s.t.Helper()
	for _, name := range []string{"data.db", "journal.db"} {
		var verdict string
		if err := s.DB(name).QueryRowContext(s.t.Context(), "PRAGMA integrity_check").Scan(&verdict); verdict != "ok" {
			s.t.Fatalf("%s is damaged: %s %v", name, verdict, err)
		}
	}
}

// FreeAddress returns a loopback address that nothing listens on. Its port lies
// below those that the system hands out, so it stays free during a restart.
func FreeAddress(t testing.TB) string {
	t.Helper()
	var address string
	Eventually(t, "a free port", func() bool {
		address = fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		// Holding the UDP port keeps other tests off the TCP one, in other processes too.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			return false
		}
		t.Cleanup(func() { _ = claim.Close() })
		listener, err := net.Listen("tcp", address)
		return err == nil && listener.Close() == nil
	})
	return address
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
