package replies

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// A contestant is a way to get a model's reply to a reader.
type contestant interface {
	// begin starts a reply and follows it.
	begin(ctx context.Context, prompt string) (handle string, stream io.ReadCloser, err error)
	// again follows a reply from its beginning.
	again(ctx context.Context, handle string) (io.ReadCloser, error)
	pids() []int
	kill()
	start()
}

type entry struct {
	name  string
	enter func(*testing.B, *model) contestant
}

var (
	current   = entry{"Chatkeep", enterChatkeep}
	untitled  = entry{"Chatkeep, without model titles", enterChatkeepUntitled}
	previous  = entry{"Chatkeep, release 1", enterRelease1}
	relay     = entry{"Plain Go relay", enterRelay}
	resumable = entry{"resumable-stream", enterResumable}
	durable   = entry{"Durable Streams", enterDurable}
)

// peer is an app that serves /replies/{prompt}, with the store behind it if it has
// one. Only the app is killed, which favours it: Chatkeep is both in one.
type peer struct{ app, store *process }

func enterRelay(b *testing.B, m *model) contestant {
	binary := filepath.Join(b.TempDir(), "relay")
	if output, err := exec.Command("go", "build", "-o", binary, "./relay").CombinedOutput(); err != nil {
		b.Fatalf("build the relay: %v\n%s", err, output)
	}
	return peer{app: launch(b, harness.FreeAddress(b), []string{"MODEL_URL=" + m.url}, binary)}
}

func enterResumable(b *testing.B, m *model) contestant {
	address := harness.FreeAddress(b)
	host, port, _ := net.SplitHostPort(address)
	redis := launch(b, address, nil, "redis-server", "--bind", host, "--port", port, "--save", "", "--dir", b.TempDir())
	env := []string{"MODEL_URL=" + m.url, "REDIS_URL=redis://" + address}
	return peer{launch(b, harness.FreeAddress(b), env, "node", "peers/resumable.js"), redis}
}

func enterDurable(b *testing.B, m *model) contestant {
	store := launch(b, harness.FreeAddress(b), []string{"DIR=" + b.TempDir()}, "node", "peers/durable-store.js")
	env := []string{"MODEL_URL=" + m.url, "STORE_URL=http://" + store.address}
	return peer{launch(b, harness.FreeAddress(b), env, "node", "peers/durable.js"), store}
}

func (p peer) request(ctx context.Context, method, prompt string) (io.ReadCloser, error) {
	return fetch(http.NewRequestWithContext(ctx, method, "http://"+p.app.address+"/replies/"+prompt, nil))
}

func (p peer) begin(ctx context.Context, prompt string) (string, io.ReadCloser, error) {
	stream, err := p.request(ctx, http.MethodPost, prompt)
	for errors.Is(err, syscall.ECONNRESET) { // by a store that is behind; its own client would retry too
		stream, err = p.again(ctx, prompt)
	}
	return prompt, stream, err
}

func (p peer) again(ctx context.Context, prompt string) (io.ReadCloser, error) {
	return p.request(ctx, http.MethodGet, prompt)
}

func (p peer) pids() []int {
	if p.store == nil {
		return []int{p.app.cmd.Process.Pid}
	}
	return []int{p.app.cmd.Process.Pid, p.store.cmd.Process.Pid}
}

func (p peer) kill()  { p.app.kill() }
func (p peer) start() { p.app.start() }

// direct is no contestant, but the model itself.
type direct struct {
	peer
	model *model
}

func enterDirect(_ *testing.B, m *model) contestant { return direct{model: m} }

func (d direct) begin(ctx context.Context, prompt string) (string, io.ReadCloser, error) {
	body := strings.NewReader(`{"messages":[{"content":"` + prompt + `"}]}`)
	stream, err := fetch(http.NewRequestWithContext(ctx, http.MethodPost, d.model.url, body))
	return prompt, stream, err
}

func (direct) pids() []int { return nil }

// process is a server that listens on $ADDRESS.
type process struct {
	b         *testing.B
	address   string
	env, args []string
	cmd       *exec.Cmd
}

func launch(b *testing.B, address string, env []string, args ...string) *process {
	p := &process{b: b, address: address, env: append(env, "ADDRESS="+address, "NODE_ENV=production"), args: args}
	p.start()
	b.Cleanup(p.kill)
	return p
}

func (p *process) start() {
	p.cmd = exec.Command(p.args[0], p.args[1:]...)
	p.cmd.Env = append(os.Environ(), p.env...)
	if err := p.cmd.Start(); err != nil {
		p.b.Fatal(err)
	}
	harness.Eventually(p.b, p.cmd.String()+" to listen", func() bool {
		conn, err := net.Dial("tcp", p.address)
		return err == nil && conn.Close() == nil
	})
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	_ = p.cmd.Wait()
}
