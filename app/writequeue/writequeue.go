// Package writequeue shares the database's one writer fairly between users.
//
// The writer serves its waiters in their order, so whoever sends the most requests
// would get the most turns. Here each user has one waiter at a time.
package writequeue

import (
	"sync"
	"time"
)

const (
	// longWrite is the length of a transaction that others begin to feel. A batch of an import stays below it.
	longWrite = 50 * time.Millisecond
	// busyLines is the number of waiting writes beyond which each further one delays replies noticeably.
	busyLines = 16
)

// Queue keeps a line for each user who is writing. The zero Queue is ready to use.
type Queue struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	turn    chan struct{} // holds a value while one of the user's writes has its turn
	writers int           // those who wait, and the one who writes
}

// Enter waits until the user's earlier writes are done. The caller must call leave
// once, with the time for which it held the writer.
//
// After a long write that kept someone else waiting, the user's next one waits just
// as long. A chat's turn takes several transactions, and would otherwise wait for a
// long write before each of them.
func (q *Queue) Enter(user string) (leave func(held time.Duration)) {
	l := q.join(user)
	l.turn <- struct{}{}
	return func(held time.Duration) {
		if held >= longWrite && q.waiting() > 1 {
			time.AfterFunc(held, func() { q.pass(user, l) })
		} else {
			q.pass(user, l)
		}
	}
}

func (q *Queue) join(user string) *line {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lines == nil {
		q.lines = map[string]*line{}
	}
	l := q.lines[user]
	if l == nil {
		l = &line{turn: make(chan struct{}, 1)}
		q.lines[user] = l
	}
	l.writers++
	return l
}

// pass gives the turn to the user's next write.
func (q *Queue) pass(user string, l *line) {
	q.mu.Lock()
	defer q.mu.Unlock()
	<-l.turn
	l.writers--
	if l.writers == 0 {
		delete(q.lines, user)
	}
}

// IsBusy reports whether so many users are writing that work for which nobody waits should hold back.
func (q *Queue) IsBusy() bool { return q.waiting() > busyLines }

func (q *Queue) waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.lines)
}
