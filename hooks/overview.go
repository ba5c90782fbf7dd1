package hooks

import (
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/overview"
)

// bindOverview serves the figures behind the admins' charts.
func bindOverview(a *app.App) {
	adminRoutes(a, func(group *routeGroup) {
		group.GET("/overview", func(e *core.RequestEvent) error {
			query := paramsOf(e)
			filter, zone := filterOf(query), query.zone()
			filter.Archived = query.optional("archived", nil)
			if query.err != nil {
				return query.err
			}
			figures, err := overview.Of(e.Request.Context(), a.ConcurrentDB(), chat.ActorOf(e.Auth), filter, zone)
			if err != nil {
				return err
			}
			return e.JSON(http.StatusOK, figures)
		})
	})
}

// zone is the time zone that tz names, and nil when the parameter is absent.
func (p *params) zone() *time.Location {
	name := p.Get("tz")
	if name == "" {
		return nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		p.reject("tz", "a time zone such as Europe/Berlin")
	}
	return zone
}

// localDate is like date, but a date without a time begins in the zone that tz names.
func (p *params) localDate(name string) types.DateTime {
	zone := p.zone()
	date, err := time.Parse(time.DateOnly, p.Get(name))
	if zone == nil || err != nil {
		return p.date(name)
	}
	start, _ := types.ParseDateTime(overview.StartOfDay(date, zone)) // a time always parses
	return start
}
