// Package api serves Chatkeep's routes and the web app, and adds its middleware to PocketBase's
// router. A handler reads the request, calls one of the app's parts, and writes the answer.
package api

import (
	"io/fs"
	"math"
	"net/http"

	"github.com/VictoriaMetrics/metrics"
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/bodies"
	"github.com/chatkeep/chatkeep/app/importer"
	"github.com/chatkeep/chatkeep/app/movein"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/quota"
	"github.com/chatkeep/chatkeep/app/share"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const errSuperuserHasNoChats = problem.ForbiddenError("a superuser has no chats; sign in as a user")

// handlers holds the routes' handlers, and the state that only routes need.
type handlers struct {
	app *app.App

	queries      *quota.Quota
	memory       *bodies.Budget
	uploads      *importer.Uploads
	moves        *movein.Uploads
	feeds        *share.Feeds
	signIns      *access.Throttle
	emailChanges *access.Throttle
}

// Bind registers the routes and the middleware. webApp is the built user interface.
func Bind(a *app.App, queries *quota.Quota, webApp fs.FS) {
	h := &handlers{
		app:          a,
		queries:      queries,
		memory:       bodies.NewBudget(),
		uploads:      importer.NewUploads(a.Importer, func(err error) string { return importError(err).Error() }),
		feeds:        share.NewFeeds(a.App, a.Review, parseFeedFilter),
		signIns:      access.NewThrottle(),
		emailChanges: access.NewThrottle(),
	}
	h.moves = movein.NewUploads(a.Mover, a.Go, h.explainMoveFailure)
	metrics.ExposeMetadata(true)

	a.OnServe().BindFunc(func(e *core.ServeEvent) error {
		e.Server.ConnContext = httpx.WithConn
		h.addMiddleware(e.Router)
		h.addRoutes(e.Router.RouterGroup)
		e.Router.GET("/{path...}", serveWebApp(webApp)).Bind(compressWebApp(), apis.SkipSuccessActivityLog())
		return e.Next()
	})
	a.OnServe().BindFunc(h.adaptToProxies)
	a.OnRecordAuthWithPasswordRequest().BindFunc(h.throttleSignIn)
	a.OnRecordsListRequest().Bind(&hook.Handler[*core.RecordsListRequestEvent]{
		Priority: math.MinInt,
		Func:     h.endListRestriction,
	})
	h.bindCollectionReads()
}

// answer writes a part's result as JSON, unless the part has failed.
func answer(e *core.RequestEvent, result any, err error) error {
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, result)
}

// answerItems is answer for a list that has no pages.
func answerItems(e *core.RequestEvent, items any, err error) error {
	return answer(e, map[string]any{"items": items}, err)
}

// answerNoContent is answer for an action that has no result.
func answerNoContent(e *core.RequestEvent, err error) error {
	if err != nil {
		return err
	}
	return e.NoContent(http.StatusNoContent)
}

func actorOf(e *core.RequestEvent) access.Actor { return access.ActorOf(e.Auth) }

// idOf is the {id} in the request's path.
func idOf(e *core.RequestEvent) string { return e.Request.PathValue("id") }
