package harness

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Pool is the one that deploy/nats.conf lets workers join.
const Pool = "gpu"

// Process is a program that a test runs, and may kill and start again.
type Process struct {
	t         testing.TB
	args, env []string
	cmd       *exec.Cmd
	exited    chan struct{}
	output    syncBuffer
}

func startProcess(t testing.TB, env Env, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, args: args}
	p.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CHATKEEP_") })
	for name, value := range env {
		p.env = append(p.env, name+"="+value)
	}
	p.Start()
	t.Cleanup(func() {
		p.Kill()
		output := p.output.String()
		for _, sign := range []string{"panic", "fatal error: ", "WARNING: DATA RACE", "Permissions Violation"} {
			if strings.Contains(output, sign) {
				t.Errorf("%s printed %q", args[0], sign)
			}
		}
		if t.Failed() {
			t.Logf("output of %v:\n%s", args, output)
		}
	})
	return p
}

// Start runs the program, after it has ended.
func (p *Process) Start() {
	p.t.Helper()
	cmd, exited := exec.Command(p.args[0], p.args[1:]...), make(chan struct{})
	cmd.SysProcAttr, cmd.Env, cmd.Stdout, cmd.Stderr = noOrphans, p.env, &p.output, &p.output
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // its outcome is in ProcessState
		close(exited)
	}()
}

// Signal sends the program a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// Kill ends the program with SIGKILL, if it runs.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	p.Wait()
}

// Wait reports whether the program succeeded, once it has ended.
func (p *Process) Wait() (succeeded bool) {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%v does not exit", p.args)
	}
	return p.cmd.ProcessState.Success()
}

// PID is the id of the latest process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// NATS is a real nats-server with deploy/nats.conf, which make test-services puts on the PATH.
type NATS struct {
	*Process
	Address string
	// Dir is where it would keep files.
	Dir string
}

// NATSConfig is the path of deploy/nats.conf.
func NATSConfig(t testing.TB) string {
	t.Helper()
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "deploy", "nats.conf")
}

// StartNATS runs a NATS server, and waits until it takes connections.
func StartNATS(t testing.TB) *NATS {
	t.Helper()
	n := StartNATSWith(t, NATSConfig(t))
	n.Connect().Close()
	return n
}

// StartNATSWith runs a NATS server with a changed copy of NATSConfig, and does not wait for it.
func StartNATSWith(t testing.TB, config string) *NATS {
	t.Helper()
	n := &NATS{Address: FreeAddress(t), Dir: t.TempDir()}
	host, port, _ := net.SplitHostPort(n.Address)
	env := Env{"NATS_SERVER_PASSWORD": "server-secret", "NATS_WORKER_PASSWORD": "worker-secret", "TMPDIR": n.Dir}
	n.Process = startProcess(t, env, "nats-server", "--config", config, "--addr", host, "--port", port)
	return n
}

// NATSEnv has a server use the NATS at an address, which may be a Relay's.
func NATSEnv(address string) Env {
	return Env{"CHATKEEP_NATS_URL": "nats://server:server-secret@" + address}
}

// Connect connects with the server's rights, once NATS is up.
func (n *NATS) Connect() (conn *nats.Conn) {
	n.t.Helper()
	Eventually(n.t, "NATS to take a connection", func() bool {
		var err error
		conn, err = nats.Connect(NATSEnv(n.Address)["CHATKEEP_NATS_URL"])
		return err == nil
	})
	n.t.Cleanup(conn.Close)
	return conn
}

// Holds reports whether the pool's stream has a message that contains text. Every message contains "".
func (n *NATS) Holds(text string) bool {
	n.t.Helper()
	conn := n.Connect()
	defer conn.Close()
	js, _ := jetstream.New(conn) // it fails only for options
	ctx, cancel := context.WithTimeout(n.t.Context(), Patience)
	defer cancel()
	stream, err := js.Stream(ctx, "CHATKEEP_"+Pool)
	for sequence := uint64(0); err == nil; {
		var message *jetstream.RawStreamMsg
		if message, err = stream.GetMsg(ctx, sequence+1, jetstream.WithGetMsgSubject("chatkeep.>")); err == nil {
			if strings.Contains(string(message.Data), text) {
				return true
			}
			sequence = message.Sequence
		}
	}
	if !strings.Contains(err.Error(), "not found") {
		n.t.Fatal(err)
	}
	return false
}

// AwaitEmpty waits until NATS holds nothing of any call.
func (n *NATS) AwaitEmpty() {
	n.t.Helper()
	Eventually(n.t, "every call to be erased from NATS", func() bool { return !n.Holds("") })
}

// WorkerKey is the key that every worker has for its model.
const WorkerKey = "key-of-the-worker"

// StartWorker runs a worker of Pool, with the NATS at an address.
func StartWorker(t testing.TB, address, modelURL string, concurrency int, more ...Env) *Process {
	t.Helper()
	env := Env{
		"CHATKEEP_NATS_URL":         "nats://gpu:worker-secret@" + address,
		"CHATKEEP_WORKER_MODEL_URL": modelURL,
		"CHATKEEP_WORKER_MODEL_KEY": WorkerKey,
	}
	for _, settings := range more {
		maps.Copy(env, settings)
	}
	return startProcess(t, env, Binary(t), "worker", "--pool", Pool, "--concurrency", fmt.Sprint(concurrency))
}

// UsePool makes the default agent one whose provider is Pool, and returns their ids.
func (s *Server) UsePool() (provider, agent string) {
	s.t.Helper()
	provider = s.Owner().Create("providers", Fields{"name": "Workers", "pool": Pool}).OK().Str("id")
	fields := Fields{"name": "Pooled", "provider": provider, "model": ModelName, "default": true}
	return provider, s.Owner().Create("agents", fields).OK().Str("id")
}

// PoolStatus is what admins are told of Pool.
func (s *Server) PoolStatus() JSON {
	s.t.Helper()
	return s.Owner().Get("/api/chat/pools").OK().At(`pools.#(name=="` + Pool + `")`)
}

// AwaitWorkers waits until the server knows of n workers that take calls.
func (s *Server) AwaitWorkers(n int) {
	s.t.Helper()
	Eventually(s.t, fmt.Sprint(n, " workers"), func() bool { return s.PoolStatus().Num("workers.#(leaving==false)#|#") == n })
}
