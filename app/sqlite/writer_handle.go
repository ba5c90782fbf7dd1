package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
)

// handle is what database/sql takes for a connection to the writer.
type handle struct {
	writer *writer
	inTx   bool
}

func newHandle(w *writer) *handle {
	w.handles.Add(1)
	return &handle{writer: w}
}

// Close also closes the writer's connection, if this is its last handle.
func (h *handle) Close() error {
	w := h.writer
	if w.handles.Add(-1) > 0 {
		return nil
	}
	w.turn <- struct{}{}
	defer w.endTurn()
	w.commit()
	return w.disconnect()
}

func (h *handle) Begin() (driver.Tx, error) {
	if err := h.writer.begin(context.Background()); err != nil {
		return nil, err
	}
	h.inTx = true
	return h, nil
}

func (h *handle) Commit() error {
	h.inTx = false
	return h.writer.end(true)
}

// Rollback cannot fail, since the changes are gone however the group ends.
func (h *handle) Rollback() error {
	h.inTx = false
	_ = h.writer.end(false)
	return nil
}

// Prepare is refused, since its statement would hold the writer for as long as it lives.
func (*handle) Prepare(string) (driver.Stmt, error) {
	return nil, errors.New("the writer keeps its statements compiled by itself")
}

func (h *handle) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	ctx, done, err := h.beforeStatement(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	result, err := h.writer.conn.ExecContext(ctx, query, args)
	return result, h.note(err)
}

func (h *handle) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	ctx, done, err := h.beforeStatement(ctx)
	if err != nil {
		return nil, err
	}
	var result *rows
	defer func() {
		if result == nil {
			done()
		}
	}()
	result, err = h.writer.conn.query(ctx, query, args)
	if err != nil {
		return nil, h.note(err)
	}
	result.afterClose = done
	return result, nil
}

// beforeStatement returns the context for a statement, and what to call after it.
func (h *handle) beforeStatement(ctx context.Context) (_ context.Context, done func(), err error) {
	w := h.writer
	if !h.inTx {
		return ctx, w.endTurn, w.takeTurnAlone(ctx)
	}
	if w.group.members > 0 { // an interrupted write would roll back theirs too
		ctx = context.WithoutCancel(ctx)
	}
	return ctx, func() {}, w.lost()
}

func (h *handle) note(failure error) error {
	if h.inTx && failure != nil {
		h.writer.group.lastFailure = failure
	}
	return failure
}
