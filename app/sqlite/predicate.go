package sqlite

import (
	"database/sql/driver"
	"errors"

	"github.com/ncruces/go-sqlite3"
)

// A Predicate is a parameter for the SQL function passes(predicate, text). So a query can drop a
// row on Go's word before it looks anything else up for it. The text is only good during the call.
// It is for readers: the shared writer does not take one.
type Predicate func(text []byte) bool

// CheckNamedValue lets a Predicate through to SQLite, and leaves other parameters to database/sql.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	predicate, ok := arg.Value.(Predicate)
	if !ok {
		return driver.ErrSkip
	}
	arg.Value = sqlite3.Pointer(predicate)
	return nil
}

func registerPasses(conn *sqlite3.Conn) error {
	return conn.CreateFunction("passes", 2, sqlite3.DIRECTONLY, func(result sqlite3.Context, arg ...sqlite3.Value) {
		predicate, ok := arg[0].Pointer().(Predicate)
		if !ok {
			result.ResultError(errors.New("passes needs a predicate"))
			return
		}
		result.ResultBool(predicate(arg[1].RawText()))
	})
}
