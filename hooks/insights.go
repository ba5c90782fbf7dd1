package hooks

import (
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/insight"
)

// onRequestOnly is the 31st of February. The job is there for a superuser to run;
// the schedule is the analyst's own, since cron cannot express every interval.
const onRequestOnly = "0 0 31 2 *"

// bindInsights lets admins summarize a chat and manage the batch, and runs that batch.
func bindInsights(a *app.App) {
	analyst := insight.New(a.Chats, a.Replies, insight.Options{
		Interval: a.Config.InsightInterval, Cooldown: a.Config.InsightCooldown, Go: a.Go,
	})
	a.Cron().MustAdd("insightBatch", onRequestOnly, func() {
		if err := analyst.Start(); err != nil {
			a.Logger().Error("The insight batch did not start", "error", err)
		}
	})
	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		a.Go(analyst.Schedule)
		return e.Next()
	})

	onAgentDelete(a, insight.NoteAgentLost)
	a.OnRecordUpdateExecute(chat.Agents).BindFunc(thenInTransaction(a, func(tx *chat.Store, agent *core.Record) error {
		if agent.GetString("provider") != "" {
			return nil
		}
		return insight.NoteAgentLost(tx.App(), agent.Original())
	}))
	adminRoutes(a, func(group *routeGroup) {
		handlers := insightRoutes{a.Chats, analyst}
		group.POST("/sessions/{id}/summarize", handlers.summarize)
		group.GET("/insights", handlers.status)
		group.PATCH("/insights", handlers.configure)
		group.POST("/insights/run", handlers.run)
		group.POST("/insights/stop", handlers.stop)
	})
}

type insightRoutes struct {
	chats   *chat.Store
	analyst *insight.Analyst
}

func (r insightRoutes) summarize(e *core.RequestEvent) error {
	// The call has a time limit of its own, which is longer than the server's.
	control := http.NewResponseController(e.Response)
	if err := errors.Join(control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})); err != nil {
		return err
	}
	id := e.Request.PathValue("id")
	err := r.analyst.Summarize(e.Request.Context(), id)
	if failure, ok := errors.AsType[insight.ModelError](err); ok {
		return e.Error(http.StatusBadGateway, failure.Error(), nil)
	}
	if err != nil {
		return err
	}
	session, err := r.chats.Session(chat.ActorOf(e.Auth), id)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, session)
}

func (r insightRoutes) status(e *core.RequestEvent) error {
	status, err := r.analyst.Status()
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, status)
}

func (r insightRoutes) configure(e *core.RequestEvent) error {
	var settings insight.Settings
	if err := bindBody(e, &settings); err != nil {
		return err
	}
	if err := r.analyst.Configure(settings); err != nil {
		return err
	}
	return r.status(e)
}

func (r insightRoutes) run(e *core.RequestEvent) error {
	query := paramsOf(e)
	if query.flag("retry") {
		query.err = r.analyst.Retry()
	}
	if query.err != nil {
		return query.err
	}
	if err := r.analyst.Start(); err != nil {
		return err
	}
	return r.status(e)
}

func (r insightRoutes) stop(e *core.RequestEvent) error {
	r.analyst.Stop()
	return r.status(e)
}
