package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chatkeep/chatkeep/app/tool"
)

// exitTimeout is how long a program has to end by itself once its input is closed.
const exitTimeout = 500 * time.Millisecond

// program is one process of a local server: an sdk.Transport, and then its sdk.Connection.
// The SDK's own gives up at a line of log output, and blocks for good on a program that does not read.
type program struct {
	entry
	registry *Registry

	process   *exec.Cmd
	stopGroup func()
	input     io.WriteCloser
	output    *os.File
	lines     *bufio.Scanner
	stderr    tail

	exited    chan struct{}
	closeOnce sync.Once
}

func (s *server) newProgram() *program {
	return &program{entry: s.entry, registry: s.registry, exited: make(chan struct{})}
}

// Connect starts the process.
func (p *program) Connect(context.Context) (sdk.Connection, error) {
	command, err := p.command()
	if err != nil {
		return nil, err
	}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Wait would close a StdoutPipe, and with it a last answer that has not been read yet.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOutput.Close()
	command.Stdout, command.Stderr, command.WaitDelay = childOutput, &p.stderr, exitTimeout
	stopGroup, err := startInGroup(command)
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}

	p.process, p.input, p.output, p.stopGroup = command, input, output, sync.OnceFunc(stopGroup)
	p.lines = bufio.NewScanner(output)
	p.lines.Buffer(nil, tool.MaxResultBytes)
	cancelClose := context.AfterFunc(p.registry.ctx, func() { _ = p.Close() })
	p.registry.running.Go(func() {
		_ = command.Wait() // explain reads the exit status
		cancelClose()
		p.stopGroup() // what the program has started may still hold its output open
		close(p.exited)
	})
	return p, nil
}

// Read skips the lines that are not messages.
func (p *program) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		if message, err := jsonrpc.DecodeMessage(bytes.Clone(p.lines.Bytes())); err == nil {
			return message, nil
		}
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return nil, cmp.Or(p.lines.Err(), io.EOF)
}

func (p *program) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	exchangeOf(ctx).sent.Store(true)
	written := make(chan error, 1)
	go func() {
		_, err := p.input.Write(append(line, '\n')) // a file lets one write end before the next begins
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close does not wait for the process, because the SDK holds a lock meanwhile.
func (p *program) Close() error {
	p.closeOnce.Do(func() {
		_, _ = p.input.Close(), p.output.Close() // the process may have ended, which closes them too
		time.AfterFunc(exitTimeout, p.stopGroup)
	})
	return nil
}

func (*program) SessionID() string { return "" }

// explain adds to the error of a start what the program itself has said. Later output is never
// shown or logged, since it may quote a chat.
func (p *program) explain(err error) error {
	if p.process == nil {
		return fmt.Errorf("the program could not be started: %w", err)
	}
	select {
	case <-p.exited:
		if _, answered := errors.AsType[*jsonrpc.Error](err); !answered && !errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("the program ended as it started (%s)", p.process.ProcessState)
		}
	case <-time.After(4 * exitTimeout):
	}
	said := p.stderr.String()
	for _, value := range p.Env {
		if len(value) >= 8 { // it may be a key
			said = strings.ReplaceAll(said, string(value), "…")
		}
	}
	return errors.New(strings.TrimSpace(forAdmins(err) + "\n" + said))
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const size = 1500
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data[max(0, len(data)-size):]...)
	t.kept = t.kept[max(0, len(t.kept)-size):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
