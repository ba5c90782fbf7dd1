package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/document/index"
	"github.com/chatkeep/chatkeep/app/extract"
)

const (
	// maxAttempts counts the readings that the server did not survive, besides those that failed.
	maxAttempts = 10
	// failureCost makes a file fail after three readings that end in an error.
	failureCost = 3
	// dropCheckInterval is how soon the reading of a deleted file stops.
	dropCheckInterval = time.Second
)

// reading is the work on one text.
type reading struct {
	*Library
	text Text // as it is stored
	line line
}

// run takes the text one step further. An error leaves it to be taken up again.
func (r *reading) run(ctx context.Context) error {
	var err error
	if r.text.State == Reading {
		err = r.retry(r.text.Attempts, "The server stopped each time that it read this file.")
	} else {
		err = r.read(ctx)
	}
	if errors.Is(err, errDropped) {
		return nil
	}
	return err
}

func (r *reading) read(ctx context.Context) error {
	if err := r.begin(); err != nil {
		return err
	}
	file, err := r.extract(ctx)
	if err == nil {
		err = r.store(ctx, file)
	}

	fault, isFault := errors.AsType[*extract.Error](err)
	switch {
	case err == nil:
		r.queue.announceEnd()
		r.embedder.wake()
		return index.Merge(r.app.DB(), r.writer(ctx, r.line.writer()), r.text.Library)
	case errors.Is(err, errDropped):
		return err
	case ctx.Err() != nil: // a shutdown is not the file's fault
		return errors.Join(ctx.Err(), r.retry(r.text.Attempts-1, ""))
	case isFault:
		return r.fail(fault)
	case errors.Is(err, filesystem.ErrNotFound):
		return r.fail(&extract.Error{Message: "The file is missing from the server's storage."})
	default:
		// Returning the error has the line pause before the next attempt.
		cause := fmt.Sprintf("The file could not be read: %.500s.", err)
		return errors.Join(err, r.retry(r.text.Attempts+failureCost, cause))
	}
}

func (r *reading) begin() error {
	next := r.text
	next.State, next.Attempts = Reading, next.Attempts+1
	err := r.transact(func(tx core.App) error {
		if err := next.save(tx.DB()); err != nil {
			return err
		}
		return next.show(tx)
	})
	if err == nil {
		r.text = next
	}
	return err
}

// retry queues the file again or, if it has had all its attempts, fails it for this cause.
func (r *reading) retry(attempts int, cause string) error {
	if attempts >= maxAttempts {
		return r.fail(&extract.Error{Message: cause})
	}
	next := r.text
	next.State, next.Attempts = Queued, attempts
	return r.transact(next.abandon)
}

func (r *reading) fail(fault *extract.Error) error {
	next := r.text
	next.State, next.Error = Failed, fault.Message
	if fault.Cause == extract.NoText {
		next.Pages, next.Scanned = fault.Pages, fault.Pages
	}
	return r.transact(next.abandon)
}

// extract has the file read, for as long as it is wanted.
func (r *reading) extract(ctx context.Context) (file extract.Document, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		r.cancelIfDropped(ctx, cancel)
	}()
	defer func() {
		cancel(nil)
		<-watched
	}()

	err = r.withFile(r.text.File, func(content io.ReadSeeker) error {
		file, err = r.opts.Reader.Read(ctx, r.text.Name, content)
		return err
	})
	return file, err
}

func (r *reading) cancelIfDropped(ctx context.Context, cancel context.CancelCauseFunc) {
	for {
		select {
		case <-time.After(dropCheckInterval):
		case <-ctx.Done():
			return
		}
		if err := r.text.checkState(r.app.DB()); errors.Is(err, errDropped) {
			cancel(err)
		}
	}
}

// transact runs fn in the line's turn, unless the text has been dropped.
func (r *reading) transact(fn func(tx core.App) error) error {
	return r.opts.Writes.Transact(r.app, r.line.writer(), func(tx core.App) error {
		if err := r.text.checkState(tx.DB()); err != nil {
			return err
		}
		return fn(tx)
	})
}

func (l *Library) withFile(key string, use func(content io.ReadSeeker) error) error {
	return l.withStorage(func(storage *filesystem.System) error {
		content, err := storage.GetReader(key)
		if err != nil {
			return fmt.Errorf("open the file: %w", err)
		}
		defer content.Close()
		return use(content)
	})
}

func (l *Library) withStorage(use func(storage *filesystem.System) error) error {
	storage, err := l.app.NewFilesystem()
	if err != nil {
		return fmt.Errorf("open the storage: %w", err)
	}
	defer storage.Close()
	return use(storage)
}
