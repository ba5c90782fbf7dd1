// Package journal keeps the text of unfinished replies in a SQLite file of its
// own. Text becomes visible only once it is committed. One writer commits what
// all replies have added in one transaction, and readers are served from memory.
package journal

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chatkeep/chatkeep/app/wait"
)

const retryGap = 250 * time.Millisecond

// Options configure a Journal.
type Options struct {
	// Sync makes every commit wait for the disk, so that it survives a power cut.
	Sync bool
	// BeforePrune must make the final copy of every retired reply safe from a
	// power cut. Their rows are deleted only once it has succeeded.
	BeforePrune func() error
	Logger      *slog.Logger
}

// Journal holds the logs of unfinished replies.
type Journal struct {
	path string
	opts Options

	commits, failures atomic.Uint64
	interval          atomic.Pointer[commitInterval] // nil before the first commit

	// The writer alone uses these, once it runs.
	file     *file
	prunable []int64 // row ids, oldest first

	mu        sync.Mutex
	recovered map[string]map[int]*Log // by reply and part
	dirty     []*Log
	retired   []*Log // waiting for BeforePrune
	released  []*Log // waiting for the writer

	wake    chan struct{}
	closing chan struct{}
	workers sync.WaitGroup
}

// Open opens the journal at path and reads back the replies named in
// unfinished. The rows of all others are dropped.
func Open(path string, unfinished []string, opts Options) (*Journal, error) {
	f, err := openFile(path, opts.Sync)
	if err != nil {
		return nil, fmt.Errorf("open the journal %s: %w", path, err)
	}
	j := &Journal{
		path:      path,
		opts:      opts,
		file:      f,
		recovered: map[string]map[int]*Log{},
		wake:      make(chan struct{}, 1),
		closing:   make(chan struct{}),
	}
	for _, id := range unfinished {
		j.recovered[id] = map[int]*Log{}
	}
	leftovers := &Log{journal: j}
	err = f.scan(func(r row) {
		parts := j.recovered[r.task]
		if parts == nil {
			leftovers.rows = append(leftovers.rows, r.id)
			return
		}
		if parts[r.part] == nil {
			parts[r.part] = &Log{journal: j, id: r.task, part: r.part}
		}
		parts[r.part].replay(r)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read the journal %s: %w", path, err), f.close())
	}
	if len(leftovers.rows) > 0 {
		leftovers.Retire()
	}
	j.workers.Go(j.write)
	j.workers.Go(j.release)
	return j, nil
}

// Log returns the log of a reply: its opening, which is stored elsewhere, then whatever the
// journal holds of this part. What it holds of others is dropped. A reply has one log at a time.
func (j *Journal) Log(id string, part int, opening Reply) *Log {
	j.mu.Lock()
	parts := j.recovered[id]
	delete(j.recovered, id)
	j.mu.Unlock()

	log := &Log{journal: j, id: id, part: part}
	for number, recovered := range parts {
		if number == part {
			log = recovered
		} else {
			recovered.Retire()
		}
	}
	log.begin(opening)
	return log
}

// Close commits what is still waiting and closes the file.
func (j *Journal) Close() error {
	close(j.closing)
	j.workers.Wait()
	return errors.Join(j.commit(j.takeDirty()), j.file.close())
}

func (j *Journal) markDirty(log *Log) {
	j.mu.Lock()
	j.dirty = append(j.dirty, log)
	j.mu.Unlock()
	j.wakeWriter()
}

func (j *Journal) wakeWriter() { wait.Signal(j.wake) }

// write is the only goroutine that writes to the file.
func (j *Journal) write() {
	var failing bool
	for {
		select {
		case <-j.wake:
		case <-j.closing:
			return
		}
		logs := j.takeDirty()
		interval := newCommitInterval(time.Now(), len(logs), runtime.GOMAXPROCS(0))
		j.interval.Store(interval)
		err := j.commit(logs)
		if err == nil {
			err = j.prune()
		}
		if err != nil && !failing {
			j.opts.Logger.Error("The journal cannot be written; replies are held back", "error", err)
		}
		failing = err != nil
		if failing {
			j.failures.Add(1)
			time.Sleep(retryGap)
			j.wakeWriter()
		}
		time.Sleep(interval.gap - time.Since(interval.start))
	}
}

func (j *Journal) takeDirty() []*Log {
	j.mu.Lock()
	defer j.mu.Unlock()
	logs := j.dirty
	j.dirty = nil
	return logs
}

// commit saves what the logs have added, and only then shows it.
func (j *Journal) commit(logs []*Log) error {
	if len(logs) == 0 {
		return nil
	}

	type batch struct {
		upTo     Reply
		from, to int // in rows
	}
	batches := make([]batch, len(logs))
	rows := make([]row, 0, len(logs))
	for i, log := range logs {
		b := &batches[i]
		b.from = len(rows)
		rows, b.upTo = log.unsaved(rows)
		b.to = len(rows)
	}

	err := j.file.insert(rows)
	if err == nil {
		j.commits.Add(1)
	}
	for i, log := range logs {
		if err == nil {
			b := batches[i]
			log.show(b.upTo, rows[b.from:b.to])
		} else {
			log.holdBack(err)
		}
	}
	return err
}
