package operations_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cast"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const metricsToken = "a token for Prometheus"

type samples = map[string]float64

func awaitSamples(t *testing.T, server *h.Server, want samples) {
	t.Helper()
	for name, value := range want {
		h.Eventually(t, name+" to be "+cast.ToString(value), func() bool {
			got, listed := server.Metrics()[name]
			return listed && got == value
		})
	}
}

func TestMetricsNeedTheirToken(t *testing.T) {
	server, _, _ := start(t, nil)
	server.Guest().With("Authorization", "Bearer ").Get("/metrics").Want(http.StatusNotFound)
	server.Stop()
	server.Env["CHATKEEP_METRICS_TOKEN"] = metricsToken
	server.Start()
	for _, client := range []*h.Client{server.Guest(), server.Superuser(), server.Guest().With("Authorization", "Bearer a token")} {
		client.Get("/metrics").Want(http.StatusUnauthorized)
	}

	positive := []string{"go_goroutines", "go_memstats_heap_inuse_bytes", "journal_size_bytes"}
	if runtime.GOOS == "linux" {
		positive = append(positive, "process_resident_memory_bytes", "process_open_fds")
	}
	all := server.Metrics()
	for _, name := range positive {
		if all[name] <= 0 {
			t.Errorf("%s is %v", name, all[name])
		}
	}
}

func TestMetricsFollowReplies(t *testing.T) {
	server, model, ann := start(t, h.Env{"CHATKEEP_METRICS_TOKEN": metricsToken})
	text, gate := h.Words(50), h.NewGate(20)
	model.On("Hold", h.Reply{Text: text, Gate: gate})
	model.On("Break", h.Reply{Text: text, Fault: h.Cut, After: 10}, h.Reply{Text: text})
	model.On("Refuse", h.Reply{Status: http.StatusBadRequest})

	ann.Ask("", "Break")
	ann.Wait(ann.Send("", "Refuse").Task)
	ann.Cancel(ann.Send("", "Hold").Task).OK()
	ann.Delete("sessions", ann.Send("", "Hold").Session).OK()
	held := ann.Send("", "Hold")
	stream := ann.Stream(held.Task)
	stream.UntilText(h.FirstTokens(text, 20))
	ann.Realtime("chat/me")
	awaitSamples(t, server, samples{
		"replies_started_total":                     5,
		`replies_ended_total{status="completed"}`:   1,
		`replies_ended_total{status="failed"}`:      1,
		`replies_ended_total{status="cancelled"}`:   1,
		`replies_ended_total{status="deleted"}`:     1,
		`replies_ended_total{status="interrupted"}`: 0,
		`replies_resumed_total{after="fault"}`:      1,
		"replies_in_flight":                         1,
		"reply_streams_open":                        1,
		"realtime_connections_open":                 1,
		"journal_failures_total":                    0,
	})

	server.Kill()
	server.Start()
	awaitSamples(t, server, samples{"replies_started_total": 1, `replies_resumed_total{after="restart"}`: 1, "journal_commits_total": 0})

	blocker, err := server.DB("journal.db").BeginTx(t.Context(), nil)
	h.Equal(t, "begin", err, nil)
	_, err = blocker.ExecContext(t.Context(), "DELETE FROM entries WHERE id < 0")
	h.Equal(t, "take the journal's write lock", err, nil)
	gate.Allow(30)
	h.Eventually(t, "a failure to be counted", func() bool { return server.Metrics()["journal_failures_total"] > 0 })
	h.Eventually(t, "it to be logged", func() bool { return strings.Contains(server.Output(), "The journal cannot be written") })
	h.Equal(t, "release the lock", blocker.Rollback(), nil)
	h.Eventually(t, "a commit to be counted", func() bool { return server.Metrics()["journal_commits_total"] > 0 })

	gate.Open()
	stream.Reconnect()
	stream.UntilDone()
	awaitSamples(t, server, samples{"replies_in_flight": 0, "reply_streams_open": 0})
}
