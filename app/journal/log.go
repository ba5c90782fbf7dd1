package journal

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Reply is what a reply holds up to some moment. A later Reply of the same
// log only ever extends an earlier one.
type Reply struct {
	Text      string
	Reasoning string
	// Seams are the byte offsets in Text at which the reply was resumed.
	Seams  []int
	Pieces Pieces
}

// Size is the number of bytes of text and reasoning.
func (r Reply) Size() int { return len(r.Text) + len(r.Reasoning) }

// Log is the growing text of one reply during one part, with one author and any number of readers.
type Log struct {
	journal *Journal
	id      string
	part    int
	rows    []int64 // belongs to the journal's writer

	mu        sync.Mutex
	text      strings.Builder
	reasoning strings.Builder
	seams     []int
	cutter    cutter
	saved     Reply
	failure   error
	changed   chan struct{} // nil while nobody waits
	dirty     bool
	retired   bool
}

// Append adds to the reply. It never waits for the disk.
func (l *Log) Append(text, reasoning string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.WriteString(text)
	l.reasoning.WriteString(reasoning)
	l.markDirty()
}

// Resume is Append for text that starts at a seam.
func (l *Log) Resume(text, reasoning string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seams = append(l.seams, l.text.Len())
	l.text.WriteString(text)
	l.reasoning.WriteString(reasoning)
	l.markDirty()
}

// AppendDelay is how long the author can put off its next Append, and still be in time
// for the same commit.
func (l *Log) AppendDelay() time.Duration { return l.journal.interval.Load().appendDelay(time.Now()) }

// Written returns everything appended, saved or not. It is for the reply's
// author, and must not be shown.
func (l *Log) Written() Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.written()
}

// Saved returns what may be shown, a channel that closes when that changes, and
// the write error that is holding more text back, if there is one.
func (l *Log) Saved() (saved Reply, changed <-chan struct{}, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.saved, l.changed, l.failure
}

// Retire says that the reply has its final copy elsewhere, or was deleted.
// Nothing more is saved, and its rows are pruned soon after.
func (l *Log) Retire() {
	l.mu.Lock()
	l.retired = true
	l.mu.Unlock()

	l.journal.mu.Lock()
	l.journal.retired = append(l.journal.retired, l)
	l.journal.mu.Unlock()
}

// Next retires the log, and returns that of the reply's next part. Its opening is stored elsewhere.
func (l *Log) Next(opening Reply) *Log {
	l.Retire()
	return l.journal.Log(l.id, l.part+1, opening)
}

// written copies nothing: a strings.Builder never changes bytes that it has handed out. It ends
// the current piece, so that the rows are cut like any copy that the author stores elsewhere.
func (l *Log) written() Reply {
	return Reply{l.text.String(), l.reasoning.String(), slices.Clip(l.seams), l.cut()}
}

func (l *Log) cut() Pieces { return l.cutter.cutAt(l.text.Len(), l.reasoning.Len()) }

func (l *Log) markDirty() {
	if !l.dirty {
		l.dirty = true
		l.journal.markDirty(l)
	}
}

func (l *Log) notify() {
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// replay takes in a row that an earlier process committed.
func (l *Log) replay(r row) {
	l.rows = append(l.rows, r.id)
	switch r.kind {
	case textRow:
		l.text.WriteString(r.data)
	case reasoningRow:
		l.reasoning.WriteString(r.data)
	case seamRow:
		if offset, err := strconv.Atoi(r.data); err == nil {
			l.seams = append(l.seams, offset)
		}
	}
	l.cut()
}

// begin puts the opening in front of the replayed rows.
func (l *Log) begin(opening Reply) {
	replayed := l.written()
	l.text.Reset()
	l.text.WriteString(opening.Text + replayed.Text)
	l.reasoning.Reset()
	l.reasoning.WriteString(opening.Reasoning + replayed.Reasoning)
	l.seams = slices.Concat(opening.Seams, replayed.Seams)
	l.cutter.reset(opening.Pieces+replayed.Pieces, l.text.Len(), l.reasoning.Len())
	l.saved = l.written()
}

// unsaved appends the rows that would bring the file up to the Reply it returns.
func (l *Log) unsaved(rows []row) ([]row, Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dirty = false
	if l.retired {
		return rows, l.saved
	}
	now := l.written()
	text, reasoning := now.Text[len(l.saved.Text):], now.Reasoning[len(l.saved.Reasoning):]
	for pieces := now.Pieces[len(l.saved.Pieces):]; pieces != ""; {
		var piece Piece
		piece, pieces = pieces.Next()
		added := row{task: l.id, part: l.part}
		if piece.Kind == TextPiece {
			added.kind, added.data, text = textRow, text[:piece.Size], text[piece.Size:]
		} else {
			added.kind, added.data, reasoning = reasoningRow, reasoning[:piece.Size], reasoning[piece.Size:]
		}
		rows = append(rows, added)
	}
	for _, offset := range now.Seams[len(l.saved.Seams):] {
		rows = append(rows, row{task: l.id, part: l.part, kind: seamRow, data: strconv.Itoa(offset)})
	}
	return rows, now
}

// show lets readers see what has just been committed in rows.
func (l *Log) show(saved Reply, rows []row) {
	for _, r := range rows {
		l.rows = append(l.rows, r.id)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saved, l.failure = saved, nil
	l.notify()
}

// holdBack tells readers that a commit has failed, and asks for another.
func (l *Log) holdBack(failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.failure = failure
		l.notify()
	}
	l.markDirty()
}
