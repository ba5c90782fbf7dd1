package responses

import "testing"

func TestAPanicInAStreamEndsOnlyItsSocket(t *testing.T) {
	s := &socket{streams: make(chan streamed, 1)}
	s.stream(t.Context(), &Reader{}) // it has no task to read
	if result := <-s.streams; result.err == nil {
		t.Errorf("got %+v", result)
	}
}
