package ingest

import (
	"context"
	"io"
)

// filesAhead is how many downloads are under way, or wait on disk, at a time.
const filesAhead = 4

// readAhead opens a list of files in order, and has the next few on their way meanwhile.
type readAhead struct {
	source   source
	waiting  []file
	underWay []chan opened
}

type opened struct {
	content io.ReadSeekCloser
	err     error
}

// next returns the first file that has not been taken. The caller closes it.
func (a *readAhead) next(ctx context.Context) (io.ReadSeekCloser, error) {
	for ; len(a.waiting) > 0 && len(a.underWay) < filesAhead; a.waiting = a.waiting[1:] {
		f, done := a.waiting[0], make(chan opened, 1)
		a.underWay = append(a.underWay, done)
		go func() {
			content, err := a.source.open(ctx, f)
			done <- opened{content, err}
		}()
	}
	first := <-a.underWay[0]
	a.underWay = a.underWay[1:]
	return first.content, first.err
}

// discard waits for the files that were not taken, and closes them.
func (a *readAhead) discard() {
	for _, done := range a.underWay {
		if o := <-done; o.err == nil {
			_ = o.content.Close() // nothing was read from it
		}
	}
}
