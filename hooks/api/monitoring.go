package api

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/VictoriaMetrics/metrics"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app"
)

func (h *handlers) backupStatus(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, h.app.Backups.Report())
}

// serveMetrics serves Prometheus, if a token is set.
func (h *handlers) serveMetrics(e *core.RequestEvent) error {
	token := h.app.Config.MetricsToken
	if token == "" {
		return e.NotFoundError("Metrics are off: CHATKEEP_METRICS_TOKEN is not set.", nil)
	}
	given := strings.TrimPrefix(e.Request.Header.Get("Authorization"), "Bearer ")
	if !security.Equal(given, token) {
		return e.UnauthorizedError("This needs CHATKEEP_METRICS_TOKEN, as Authorization: Bearer.", nil)
	}
	e.Response.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	writeMetrics(h.app, e.Response)
	return nil
}

func writeMetrics(a *app.App, w io.Writer) {
	set := metrics.NewSet()
	counter := func(name string, value uint64) { set.NewCounter("chatkeep_" + name).Set(value) }
	gauge := func(name string, value int64) { set.NewGauge("chatkeep_"+name, nil).Set(float64(value)) }

	gauge(fmt.Sprintf("build_info{version=%q}", a.RootCmd.Version), 1)

	stats := a.Replies.Stats()
	counter("replies_started_total", stats.Started)
	for status, n := range stats.Ended {
		counter(fmt.Sprintf("replies_ended_total{status=%q}", status), n)
	}
	counter(`replies_resumed_total{after="restart"}`, stats.ResumedAfterRestart)
	counter(`replies_resumed_total{after="fault"}`, stats.ResumedAfterFault)
	for status, n := range stats.Calls {
		counter(fmt.Sprintf("tool_calls_total{status=%q}", status), n)
	}
	waiting, err := a.Chats.CountWaiting()
	if err == nil { // the other figures matter most when the database fails
		gauge("replies_waiting", waiting)
	}
	gauge("replies_in_flight", int64(stats.InFlight))
	gauge("reply_streams_open", int64(stats.Readers))
	gauge("realtime_connections_open", int64(a.SubscriptionsBroker().TotalClients()))
	counter("journal_commits_total", stats.Journal.Commits)
	counter("journal_failures_total", stats.Journal.Failures)
	gauge("journal_size_bytes", stats.Journal.Bytes)

	backups := a.Backups.Report()
	var failing int64
	if backups.Failure != nil {
		failing = 1
	}
	gauge("backup_failing", failing)
	counter("backup_failures_total", backups.Failures)
	gauge("backup_last_success_timestamp_seconds", max(0, backups.LastSuccess.Unix()))

	set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}
