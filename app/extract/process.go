package extract

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"
)

// request goes to a child's standard input, followed by Size bytes of the file.
type request struct {
	Extension   string
	Size        int64
	Upright     bool
	Render      []int
	CacheDir    string
	MemoryLimit int64
}

// response comes from a child's standard output. Each job gets two. The first only says that the child has
// set itself up, so that the time from then on is the file's.
type response struct {
	Document Document
	Images   [][]byte
	Refusal  *Error
	// Failure is a fault that is not the file's.
	Failure string
	// Spent asks for the process to be ended, since it holds much memory.
	Spent bool
	// Interpreted, in the first response, says that the PDF engine runs without its compiler.
	Interpreted bool
}

type outcome struct {
	response
	err      error
	reusable bool
}

// process is the server's handle of a child.
type process struct {
	cmd       *exec.Cmd
	input     io.Writer
	requests  *gob.Encoder
	responses *gob.Decoder
	output    *os.File
	exited    chan struct{}
	idleTimer *time.Timer
}

func startProcess() (*process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, childCommand)
	cmd.Args[0] = os.Args[0]
	// The server's environment holds keys. Two threads keep a child from taking every core of a large machine.
	cmd.Env = []string{"GOMAXPROCS=2"}
	cmd.SysProcAttr = childAttributes()
	// Unlike the pipe of StdoutPipe, this one may still be read after Wait has returned.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOutput.Close()
	cmd.Stdout = childOutput
	input, err := cmd.StdinPipe()
	if err != nil {
		output.Close()
		return nil, err
	}
	child := &process{
		cmd: cmd, input: input, output: output, exited: make(chan struct{}),
		requests: gob.NewEncoder(input), responses: gob.NewDecoder(output),
	}
	started := make(chan error)
	go child.run(started)
	if err := <-started; err != nil {
		output.Close()
		return nil, err
	}
	return child, nil
}

func (p *process) run(started chan<- error) {
	// Linux kills the child when the thread that started it ends, so that thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)
	if err := p.cmd.Start(); err != nil {
		started <- err
		return
	}
	lowerPriority(p.cmd.Process.Pid)
	started <- nil
	_ = p.cmd.Wait() // exitError reads the status
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
	p.output.Close()
}

// exchange sends a job and waits for its answer. It passes on the child's first response.
func (p *process) exchange(job request, content io.ReadSeeker, started chan<- response) outcome {
	if err := p.send(job, content); err != nil {
		return outcome{err: fmt.Errorf("send the file to the document reader: %w", err)}
	}
	var answer response
	if err := p.responses.Decode(&answer); err != nil {
		return outcome{err: fmt.Errorf("the document reader ended before it began: %w", err)}
	}
	started <- answer
	if err := p.responses.Decode(&answer); err != nil {
		return outcome{err: p.exitError()}
	}
	switch {
	case answer.Failure != "":
		return outcome{err: fmt.Errorf("read the file: %s", answer.Failure)}
	case answer.Refusal != nil:
		return outcome{err: answer.Refusal, reusable: !answer.Spent}
	}
	return outcome{response: answer, reusable: !answer.Spent}
}

func (p *process) send(job request, content io.ReadSeeker) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := p.requests.Encode(job); err != nil {
		return err
	}
	_, err := io.CopyN(p.input, content, job.Size)
	return err
}

// exitError says why the child ended in the middle of a file.
func (p *process) exitError() error {
	<-p.exited
	switch p.cmd.ProcessState.ExitCode() {
	case exitOverMemory:
		return errMemory
	case exitCrashed:
		return refuse(Damaged, "The file is damaged in a way that stopped the reader. Save or download it again.")
	}
	return fmt.Errorf("the document reader was ended, perhaps for lack of memory (%s)", p.cmd.ProcessState)
}

// takeProcess returns the child that was used last, so that the others become idle, or a new one.
func (r *Reader) takeProcess() (*process, error) {
	for child := r.popIdle(); child != nil; child = r.popIdle() {
		select {
		case <-child.exited:
			child.kill()
		default:
			return child, nil
		}
	}
	return startProcess()
}

func (r *Reader) popIdle() *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return nil
	}
	child := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	child.idleTimer.Stop()
	return child
}

func (r *Reader) releaseProcess(child *process, reusable bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !reusable || r.closed.Err() != nil {
		child.kill()
		return
	}
	r.idle = append(r.idle, child)
	child.idleTimer = time.AfterFunc(r.idleTime, func() { r.endIfIdle(child) })
}

func (r *Reader) endIfIdle(child *process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.Index(r.idle, child); i >= 0 {
		r.idle = slices.Delete(r.idle, i, i+1)
		child.kill()
	}
}
