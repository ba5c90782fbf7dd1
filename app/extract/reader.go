package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"
)

// CacheFolder is the entry of the data folder that holds the compiled PDF engine. It is made again
// when it is missing. A backup must leave it out and a restore must not bring it, since it holds machine code.
const CacheFolder = "extract_cache"

const (
	quickSlots = 2
	slowSlots  = 1
	// quickSize is the size above which a file is taken to be slow without a try.
	quickSize = 16 << 20
)

// errSlow means that a file has used up its time in a quick slot, and no slow slot is free.
var errSlow = errors.New("the file must wait for a slow slot")

// Reader reads files in a few child processes, which it starts on demand and ends when they are idle.
//
// It may be called from any number of goroutines. A file starts in a quick slot, and has to leave it
// for a slow one after a few seconds, so that large files wait for each other and small ones pass them.
type Reader struct {
	cacheDir    string
	quick, slow chan struct{}

	quickTime, idleTime, timeLimit time.Duration
	memoryLimit                    int64

	closed context.Context
	stop   context.CancelFunc

	mu   sync.Mutex
	idle []*process
}

// NewReader returns a Reader that keeps its cache in the given data folder. The program's main function,
// or a test's TestMain, must begin with ServeIfChild.
func NewReader(dataDir string) *Reader {
	closed, stop := context.WithCancel(context.Background())
	return &Reader{
		cacheDir:    filepath.Join(dataDir, CacheFolder),
		quick:       make(chan struct{}, quickSlots),
		slow:        make(chan struct{}, slowSlots),
		quickTime:   3 * time.Second,
		idleTime:    10 * time.Second,
		timeLimit:   maxTime,
		memoryLimit: maxMemory,
		closed:      closed,
		stop:        stop,
	}
}

// Read returns the text of a file. The ending of its name says what format to expect, if it is known.
// A fault of the file is an *Error.
func (r *Reader) Read(ctx context.Context, name string, content io.ReadSeeker) (Document, error) {
	answer, err := r.run(ctx, request{Extension: extension(name)}, content)
	return answer.Document, err
}

// Render returns a JPEG image, at most 1,568 pixels long, of each given page of a PDF. Pages count from 1.
func (r *Reader) Render(ctx context.Context, content io.ReadSeeker, pages []int) ([][]byte, error) {
	if len(pages) == 0 {
		return nil, nil
	}
	if len(pages) > MaxImages {
		return nil, refuse(OverLimit, "At most %d pages can be shown as images.", MaxImages)
	}
	answer, err := r.run(ctx, request{Extension: ".pdf", Render: pages}, content)
	return answer.Images, err
}

// Close ends the child processes. Calls in flight and later ones return ErrClosed.
func (r *Reader) Close() {
	r.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, child := range r.idle {
		child.kill()
	}
	r.idle = nil
}

func (r *Reader) run(ctx context.Context, job request, content io.ReadSeeker) (response, error) {
	size, err := content.Seek(0, io.SeekEnd)
	if err != nil {
		return response{}, fmt.Errorf("measure the file: %w", err)
	}
	if size > MaxFileSize {
		return response{}, errFileSize
	}
	if r.closed.Err() != nil {
		return response{}, ErrClosed
	}
	job.Size = size
	job.CacheDir = r.cacheDir
	job.MemoryLimit = r.memoryLimit

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	forget := context.AfterFunc(r.closed, func() { cancel(ErrClosed) })
	defer forget()

	if size <= quickSize {
		answer, err := r.runIn(ctx, r.quick, job, content)
		if !errors.Is(err, errSlow) {
			return answer, err
		}
	}
	return r.runIn(ctx, r.slow, job, content)
}

// runIn waits for one of the slots, and has a child process do the job.
func (r *Reader) runIn(ctx context.Context, slots chan struct{}, job request, content io.ReadSeeker) (response, error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return response{}, context.Cause(ctx)
	}
	child, err := r.takeProcess()
	if err != nil {
		return response{}, fmt.Errorf("start the document reader: %w", err)
	}
	started := make(chan response, 1)
	done := make(chan outcome, 1)
	go func() { done <- child.exchange(job, content, started) }()
	abort := func(reason error) (response, error) {
		child.kill()
		<-done // the caller may close the content once this returns
		return response{}, reason
	}

	tooLong := time.After(maxTime)
	timeout := errors.New("the document reader takes too long to start") // which is no fault of the file
	var noLongerQuick <-chan time.Time
	for {
		select {
		case result := <-done:
			r.releaseProcess(child, result.reusable)
			return result.response, result.err
		case first := <-started:
			tooLong, timeout = time.After(r.timeLimit), errTime
			if first.Interpreted {
				timeout = errTimeInterpreted
			}
			if slots == r.quick {
				noLongerQuick = time.After(r.quickTime)
			}
		case <-noLongerQuick:
			select {
			case r.slow <- struct{}{}:
				<-slots
				slots = r.slow
			default:
				return abort(errSlow)
			}
		case <-tooLong:
			return abort(timeout)
		case <-ctx.Done():
			return abort(context.Cause(ctx))
		}
	}
}
