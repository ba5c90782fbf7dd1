package index

import (
	"runtime"

	"github.com/pocketbase/pocketbase/tools/routine"
	"golang.org/x/sync/errgroup"
)

// maxParts is the most cores that one search takes.
const maxParts = 4

// inParts cuts the numbers below count into a range for each core, and works on those at the same time.
// A panic, as over a damaged segment, becomes the error.
func inParts(count int, work func(from, to int)) error {
	parts := min(count, maxParts, runtime.GOMAXPROCS(0))
	var group errgroup.Group
	for part := range parts {
		group.Go(routine.SafeWrap(func() error {
			work(count*part/parts, count*(part+1)/parts)
			return nil
		}))
	}
	return group.Wait()
}
