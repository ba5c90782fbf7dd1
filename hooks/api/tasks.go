package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

const (
	// maxWait is within the server's write timeout.
	maxWait = 4 * time.Minute
	// cancelTimeout is how long a request to cancel waits for the task's end to be saved.
	cancelTimeout = 30 * time.Second
)

func (h *handlers) taskStatus(e *core.RequestEvent) error {
	query := httpx.ParamsOf(e)
	wait := query.Seconds("wait", maxWait)
	if err := query.Err(); err != nil {
		return err
	}
	if wait == 0 {
		return h.answerProgress(e)
	}
	// Someone else's task must not take longer to answer than a missing one.
	task, err := h.app.Chats.Task(actorOf(e), idOf(e))
	if err != nil {
		return h.answerProgress(e)
	}

	ctx, cancel := context.WithTimeout(e.Request.Context(), wait)
	defer cancel()
	_ = h.app.Replies.Wait(ctx, task.Id) // however the wait ends, the answer is the status
	e.Auth, err = httpx.CurrentLogin(e)
	if err != nil {
		return err
	}
	return h.answerProgress(e)
}

func (h *handlers) cancelTask(e *core.RequestEvent) error {
	if err := h.stopTask(e, idOf(e)); err != nil {
		return err
	}
	return h.answerProgress(e)
}

// stopTask returns once the task's end is saved.
func (h *handlers) stopTask(e *core.RequestEvent, id string) error {
	if err := h.app.Chats.CheckCancel(actorOf(e), id); err != nil {
		return err
	}
	const message = "The reply has stopped, but the server cannot save that yet. It keeps trying."
	notSaved := e.Error(http.StatusServiceUnavailable, message, nil)
	ctx, cancel := context.WithTimeoutCause(e.Request.Context(), cancelTimeout, notSaved)
	defer cancel()
	return h.app.Replies.Cancel(ctx, id)
}

func (h *handlers) answerProgress(e *core.RequestEvent) error {
	progress, err := h.app.Replies.Progress(actorOf(e), idOf(e))
	if errors.Is(err, problem.ErrNotFound) {
		return e.JSON(http.StatusOK, map[string]string{"status": reply.Unknown})
	}
	return answer(e, progress, err)
}

func (h *handlers) streamTask(e *core.RequestEvent) error {
	cursor := e.Request.Header.Get("Last-Event-ID")
	return httpx.StreamEvents(e, &h.app.LoginChanges, func(stream *httpx.EventStream) error {
		sender := taskEventSender{stream: stream}
		return h.app.Replies.Follow(e.Request.Context(), actorOf(e), idOf(e), cursor, sender.send)
	})
}

// taskEventSender writes a task's events as server-sent events, through one buffer.
type taskEventSender struct {
	stream *httpx.EventStream
	buffer []byte
}

func (s *taskEventSender) send(event reply.Event) error {
	if event.Type == reply.Tick {
		return s.stream.KeepAlive()
	}
	frame := s.buffer[:0]
	frame = append(frame, "id: "...)
	frame = event.Cursor.Append(frame)
	frame = append(frame, "\ndata: "...)
	frame, err := event.AppendJSON(frame)
	if err != nil {
		return err
	}
	frame = append(frame, "\n\n"...)
	s.buffer = frame

	if event.Status == reply.Unknown { // the task may have gone with its reader's account
		return s.stream.SendToAnyone(frame)
	}
	return s.stream.Send(frame)
}
