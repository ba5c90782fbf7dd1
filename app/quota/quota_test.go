package quota

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestWaitersAreSeenAndNothingIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(3, 1)
		releaseAnn, _ := q.Take(t.Context(), "ann", 1)
		releaseBob, _ := q.Take(t.Context(), "bob", 1)
		ctx, giveUp := context.WithCancel(t.Context())
		go func() { _, _ = q.Take(ctx, "ann", 1) }()
		synctest.Wait()
		if !q.IsAwaited("ann") || q.IsAwaited("bob") {
			t.Error("only Ann's part is awaited")
		}
		giveUp()
		releaseAnn()
		releaseBob()
		synctest.Wait()
		if len(q.shares) > 0 || !q.total.free.TryAcquire(3) {
			t.Error("something was not given back")
		}
	})
}
