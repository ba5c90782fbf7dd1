package pool

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chatkeep/chatkeep/app/model"
)

// Without its context size, a long chat would be cut short by the next worker's model, in silence.
func TestAWorkerTellsNoAnswerFromAModelThatIsDown(t *testing.T) {
	var isUp atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if isUp.Load() {
			_, _ = w.Write([]byte(`{"data":[{"id":"a"}]}`))
		} else {
			http.Error(w, "Loading model", http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	worker := &Worker{ModelURL: server.URL + "/v1"}
	for _, up := range []bool{false, true} {
		isUp.Store(up)
		for _, ask := range []string{askContextSize, askPrefill} {
			j := job{Ask: ask, Request: model.Request{Model: "a"}}
			if _, err := do(t.Context(), j, worker.provider(j), nil); up && err != nil || !up && workersFailure(err) == nil {
				t.Errorf("%s, with the model up: %v, gave %v", ask, up, err)
			}
		}
	}
}
