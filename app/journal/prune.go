package journal

import (
	"slices"
	"time"
)

const (
	releaseGap = time.Second
	// pruneBatch bounds how long a delete keeps new text waiting.
	pruneBatch = 1000
)

// release hands the rows of retired logs to the writer for deletion, once their
// final copies are safe. That takes a disk sync, which the writer must not wait for.
func (j *Journal) release() {
	ticker := time.NewTicker(releaseGap)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-j.closing:
			return
		}
		j.mu.Lock()
		retired := j.retired
		j.mu.Unlock()
		if len(retired) == 0 {
			continue
		}
		if err := j.opts.BeforePrune(); err != nil {
			j.opts.Logger.Warn("The journal keeps finished replies for now", "error", err)
			continue
		}

		j.mu.Lock()
		j.retired = append([]*Log(nil), j.retired[len(retired):]...)
		j.released = append(j.released, retired...)
		j.mu.Unlock()
		j.wakeWriter()
	}
}

// prune deletes one batch of released rows. It takes the newest first: should a
// restored backup revive a half-pruned reply, what is left has no holes.
func (j *Journal) prune() error {
	j.mu.Lock()
	released := j.released
	j.released = nil
	j.mu.Unlock()
	if len(released) > 0 {
		for _, log := range released {
			j.prunable = append(j.prunable, log.rows...)
		}
		slices.Sort(j.prunable) // replies share pages, which are then written once
	}
	if len(j.prunable) == 0 {
		return nil
	}

	keep := max(0, len(j.prunable)-pruneBatch)
	if err := j.file.delete(j.prunable[keep:]); err != nil {
		return err
	}
	j.prunable = j.prunable[:keep]
	if keep > 0 {
		j.wakeWriter()
	} else {
		j.prunable = nil
	}
	return nil
}
