package hooks

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

const (
	// maxWait is within the server's write timeout.
	maxWait        = 4 * time.Minute
	cancelPatience = 30 * time.Second
)

// bindTasks runs every task that is committed, and lets clients follow and stop it.
func bindTasks(a *app.App) {
	a.OnRecordAfterCreateSuccess(chat.Tasks).BindFunc(after(func(task *core.Record) { a.Replies.Begin(task.Id) }))
	a.OnRecordAfterDeleteSuccess(chat.Tasks).BindFunc(after(func(task *core.Record) { a.Replies.Abandon(task.Id) }))

	chatRoutes(a, func(group *routeGroup) {
		handlers := taskRoutes{a}
		group.GET("/tasks/{id}/status", handlers.status).Bind(apis.SkipSuccessActivityLog(), asStreamIf(waits))
		group.GET("/tasks/{id}/stream", handlers.stream).Bind(apis.SkipSuccessActivityLog(), asStream())
		group.POST("/tasks/{id}/cancel", handlers.cancel)
	})
}

func waits(e *core.RequestEvent) bool { return e.Request.URL.Query().Has("wait") }

type taskRoutes struct{ *app.App }

func (r taskRoutes) status(e *core.RequestEvent) error {
	query := paramsOf(e)
	wait := query.seconds("wait", maxWait)
	if query.err != nil {
		return query.err
	}
	if wait > 0 {
		// Someone else's task must not take longer to answer than a missing one.
		if task, err := r.Chats.Task(chat.ActorOf(e.Auth), e.Request.PathValue("id")); err == nil {
			ctx, cancel := context.WithTimeout(e.Request.Context(), wait)
			defer cancel()
			_ = r.Replies.Wait(ctx, task.Id) // however the wait ends, the answer is the status
			if e.Auth, err = currentLogin(e); err != nil {
				return err
			}
		}
	}
	return r.answerProgress(e)
}

func (r taskRoutes) cancel(e *core.RequestEvent) error {
	actor, id := chat.ActorOf(e.Auth), e.Request.PathValue("id")
	if err := r.Chats.CheckCancel(actor, id); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(e.Request.Context(), cancelPatience, router.NewApiError(
		http.StatusServiceUnavailable, "The reply has stopped, but the server cannot save that yet. It keeps trying.", nil))
	defer cancel()
	if err := r.Replies.Cancel(ctx, id); err != nil {
		return err
	}
	return r.answerProgress(e)
}

func (r taskRoutes) answerProgress(e *core.RequestEvent) error {
	progress, err := r.Replies.Progress(chat.ActorOf(e.Auth), e.Request.PathValue("id"))
	if errors.Is(err, chat.ErrNotFound) {
		return e.JSON(http.StatusOK, map[string]string{"status": reply.Unknown})
	}
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, progress)
}

func (r taskRoutes) stream(e *core.RequestEvent) error {
	id, cursor := e.Request.PathValue("id"), e.Request.Header.Get("Last-Event-ID")
	return streamEvents(r.App, e, func(stream *eventStream) error {
		var frame []byte
		return r.Replies.Follow(e.Request.Context(), chat.ActorOf(e.Auth), id, cursor, func(event reply.Event) (err error) {
			if event.Type == reply.Tick {
				return stream.keepAlive()
			}
			frame = event.Cursor.Append(append(frame[:0], "id: "...))
			if frame, err = event.AppendJSON(append(frame, "\ndata: "...)); err != nil {
				return err
			}
			frame = append(frame, "\n\n"...)
			if event.Status == reply.Unknown { // the task may have gone with its reader's account
				return stream.writeToAnyone(frame)
			}
			return stream.write(frame)
		})
	})
}
