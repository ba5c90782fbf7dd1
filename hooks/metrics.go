package hooks

import (
	"fmt"
	"io"
	"strings"

	"github.com/VictoriaMetrics/metrics"
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"github.com/chatkeep/chatkeep/app"
)

// bindMetrics serves Prometheus, if a token is set.
func bindMetrics(a *app.App) {
	metrics.ExposeMetadata(true)
	routes(a, "/metrics", func(group *routeGroup) {
		group.GET("", func(e *core.RequestEvent) error {
			if a.Config.MetricsToken == "" {
				return e.NotFoundError("Metrics are off: CHATKEEP_METRICS_TOKEN is not set.", nil)
			}
			if !security.Equal(strings.TrimPrefix(e.Request.Header.Get("Authorization"), "Bearer "), a.Config.MetricsToken) {
				return e.UnauthorizedError("This needs CHATKEEP_METRICS_TOKEN, as Authorization: Bearer.", nil)
			}
			e.Response.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
			writeMetrics(a, e.Response)
			return nil
		}).Bind(apis.SkipSuccessActivityLog())
	})
}

func writeMetrics(a *app.App, w io.Writer) {
	set, stats := metrics.NewSet(), a.Replies.Stats()
	counter := func(name string, value uint64) { set.NewCounter("chatkeep_" + name).Set(value) }
	gauge := func(name string, value int64) { set.NewGauge("chatkeep_"+name, nil).Set(float64(value)) }

	gauge(fmt.Sprintf("build_info{version=%q}", a.RootCmd.Version), 1)
	counter("replies_started_total", stats.Started)
	for status, n := range stats.Ended {
		counter(fmt.Sprintf("replies_ended_total{status=%q}", status), n)
	}
	counter(`replies_resumed_total{after="restart"}`, stats.ResumedAfterRestart)
	counter(`replies_resumed_total{after="fault"}`, stats.ResumedAfterFault)
	gauge("replies_in_flight", int64(stats.InFlight))
	gauge("reply_streams_open", int64(stats.Readers))
	gauge("realtime_connections_open", int64(a.SubscriptionsBroker().TotalClients()))
	counter("journal_commits_total", stats.Journal.Commits)
	counter("journal_failures_total", stats.Journal.Failures)
	gauge("journal_size_bytes", stats.Journal.Bytes)

	backups := backupStatus(a).Report()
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
