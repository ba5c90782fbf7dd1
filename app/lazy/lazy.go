// Package lazy puts off work that most processes never need.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile at the first use. A long pattern, or one with a class such as \pL,
// holds tens of kilobytes, which every idle server, worker and reader of documents would pay for.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
