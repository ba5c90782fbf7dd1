// Package problem holds the errors that are a caller's to mend, in words fit for that caller.
// Any other error is the server's own fault.
package problem

import (
	"database/sql"
	"errors"
	"fmt"
)

// ErrNotFound is the answer for a missing record and for someone else's alike.
var ErrNotFound = errors.New("not found")

// ErrStopped asks the caller to come back after the restart.
var ErrStopped = errors.New("the server is shutting down")

// InvalidError says which input was wrong.
type InvalidError struct {
	Field, Reason string
}

func (e *InvalidError) Error() string { return e.Reason }

// Invalid returns an InvalidError.
func Invalid(field, format string, args ...any) error {
	return &InvalidError{field, fmt.Sprintf(format, args...)}
}

// ForbiddenError says why someone may not do something to what they can see.
type ForbiddenError string

func (e ForbiddenError) Error() string { return string(e) }

// UnauthorizedError says why a login is no good.
type UnauthorizedError string

func (e UnauthorizedError) Error() string { return string(e) }

// NotFoundAsInvalid turns ErrNotFound into the fault of the field that named the record.
func NotFoundAsInvalid(err error, field, reason string) error {
	if errors.Is(err, ErrNotFound) {
		return &InvalidError{field, reason}
	}
	return err
}

// InField gives an InvalidError the name that its field has in the request. Any other error stays as it is.
func InField(err error, field string) error {
	if invalid, ok := errors.AsType[*InvalidError](err); ok {
		return &InvalidError{field, invalid.Reason}
	}
	return err
}

// IgnoreNotFound returns nil for ErrNotFound, and any other error as it is.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Wrap says which step failed. It returns nil for nil, so it can wrap a function's last call.
func Wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}

// WrapRow is Wrap for the read of one row, with ErrNotFound if there is none.
func WrapRow(err error, format string, args ...any) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return Wrap(err, format, args...)
}
