package extract

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"
)

const (
	childCommand  = "extract-worker"
	childNiceness = 10

	exitCrashed    = 2 // as the Go runtime exits after a panic or a stack overflow
	exitOverMemory = 3

	// spentMemory is the memory above which a child is ended after its file.
	spentMemory = 512 << 20
)

type task struct {
	request
	content []byte
}

// ServeIfChild does a Reader's work and exits, if this process was started by one. Otherwise it returns at once.
func ServeIfChild() {
	if len(os.Args) != 2 || os.Args[1] != childCommand {
		return
	}
	// A service manager signals all processes at once. The server ends its children when it is ready to.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	responses := gob.NewEncoder(os.Stdout)
	respond := func(answer response) {
		if err := responses.Encode(answer); err != nil {
			os.Exit(1)
		}
	}
	tasks := make(chan task)
	go receive(os.Stdin, tasks)

	var reader fileReader
	var watch sync.Once
	for next := range tasks {
		watch.Do(func() { go watchMemory(next.MemoryLimit) })
		answer := reader.do(next, respond)
		answer.Spent = memoryInUse() > spentMemory
		respond(answer)
	}
}

// receive reads on while a file is being worked on, so the child ends with the server even in mid-file.
func receive(input io.Reader, tasks chan<- task) {
	buffered := bufio.NewReader(input) // shared, or the decoder would read ahead into the file
	requests := gob.NewDecoder(buffered)
	for {
		var next task
		if err := requests.Decode(&next.request); err != nil {
			os.Exit(0)
		}
		next.content = make([]byte, next.Size)
		if _, err := io.ReadFull(buffered, next.content); err != nil {
			os.Exit(0)
		}
		tasks <- next
	}
}

func watchMemory(limit int64) {
	debug.SetMemoryLimit(limit * 3 / 4)
	for range time.Tick(20 * time.Millisecond) {
		if memoryInUse() > limit {
			os.Exit(exitOverMemory)
		}
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64())
}

// responseFor sorts an error into the file's fault or the server's.
func responseFor(err error) response {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return response{Refusal: refusal}
	}
	return response{Failure: err.Error()}
}
