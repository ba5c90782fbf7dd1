package model

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyADrainedStreamIsLeftToGather(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full := strings.Repeat("x", backlog)
		body := io.MultiReader(strings.NewReader(full), strings.NewReader("a"), strings.NewReader(full),
			strings.NewReader("b"))
		u := &delayedReader{body: body, delay: func() time.Duration { return time.Second }}
		for i, want := range []time.Duration{0, 0, time.Second, 0} {
			start := time.Now()
			if _, err := u.Read(make([]byte, 2*backlog)); err != nil || time.Since(start) != want {
				t.Errorf("read %d took %s (%v), want %s", i, time.Since(start), err, want)
			}
		}
	})
}
