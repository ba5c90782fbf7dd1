package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/plaintext"
)

const (
	// maxLine stays below what a message can hold.
	maxLine = 15 << 20

	// A batch is written in one transaction, for which live replies have to wait.
	batchEvents = 200
	batchBytes  = 1 << 20
)

var errLongLine = fmt.Errorf("it is longer than %d MB", maxLine>>20)

// transcript reads a file's events, from the start each time.
type transcript struct {
	file io.ReadSeeker
	lineCounts
}

// lineCounts counts the lines that have been read.
type lineCounts struct {
	events, skipped int
	// firstSkip says why the first broken line was skipped, and tooLong names one that was not broken.
	firstSkip, tooLong error
}

// faults says what was lost: the odd broken line is a warning, and more is a failure.
func (t lineCounts) faults() (failure, warning string) {
	switch {
	case t.skipped == 0:
		return "", ""
	case t.events == 0:
		return fmt.Sprintf("no line holds an event; %v", t.firstSkip), ""
	case t.tooLong != nil:
		return t.tooLong.Error(), ""
	default:
		return "", fmt.Sprintf("skipped %d of its lines; %v", t.skipped, t.firstSkip)
	}
}

// batches yields the events in file order, each id once, with noise marked.
func (t *transcript) batches() iter.Seq2[[]event, error] {
	return func(yield func([]event, error) bool) {
		var batch []event
		size := 0
		for e, err := range t.distinctEvents() {
			if err != nil {
				yield(nil, err)
				return
			}
			// An answer that a prompt to go on follows is a fragment of the next one.
			last, asksToGoOn := len(batch)-1, e.role == chat.RoleUser && e.noise
			if asksToGoOn && last >= 0 && batch[last].role == chat.RoleAssistant {
				batch[last].noise = true
			}
			if len(batch) == batchEvents || size > batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
			batch, size = append(batch, e), size+e.size
		}
		if batch != nil {
			yield(batch, nil)
		}
	}
}

func (t *transcript) distinctEvents() iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		t.lineCounts = lineCounts{}
		_, err := t.file.Seek(0, io.SeekStart)
		lines := bufio.NewReader(plaintext.NewReader(t.file))
		seed, seen := maphash.MakeSeed(), map[uint64]bool{}

		for number := 1; err == nil; number++ {
			var line []byte
			line, err = readLine(lines)
			if err != nil && !errors.Is(err, io.EOF) {
				break
			}
			e, ok := t.parse(line, number, errors.Is(err, io.EOF))
			if id := maphash.String(seed, e.id); ok && !seen[id] {
				seen[id] = true
				if !yield(e, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(event{}, err)
		}
	}
}

// parse returns a line's event, or notes why it has none.
func (t *lineCounts) parse(line []byte, number int, last bool) (e event, ok bool) {
	err := errLongLine
	if len(line) <= maxLine {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			return event{}, false
		}
		e, err = parseLine(line)
	}
	if err == nil {
		t.events++
		e.size = len(line)
		return e, true
	}
	if last && errors.Is(err, io.ErrUnexpectedEOF) { // an upload is under way
		return event{}, false
	}
	t.skipped++
	err = fmt.Errorf("line %d: %w", number, err)
	if errors.Is(err, errLongLine) {
		t.tooLong = cmp.Or(t.tooLong, err)
	}
	t.firstSkip = cmp.Or(t.firstSkip, err)
	return event{}, false
}

// readLine passes a whole line, but keeps little more of it than maxLine.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for {
		part, err := r.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}
