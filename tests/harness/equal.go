package harness

import (
	"fmt"
	"reflect"
	"testing"
)

// Equal ends the test unless got and want are deeply equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.600s\nwant %.600s", what, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}
