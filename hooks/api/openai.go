package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// These handlers serve OpenAI's clients.

// addOpenAIRoutes adds the routes under /v1.
func (h *handlers) addOpenAIRoutes(root *routeGroup) {
	signedIn := root.Group("/v1").BindFunc(wrapOpenAIError, requireOpenAICaller)
	signedIn.GET("/models", h.listModels)
	signedIn.GET("/models/{id...}", h.showModel)

	g := signedIn.Group("").BindFunc(refuseVisitorsOpenAI)
	g.POST("/chat/completions", h.createCompletion).BindFunc(h.countAsStream)
	g.GET("/chat/completions/{id}", h.showCompletion).BindFunc(h.countAsStream)
	g.POST("/chat/completions/{id}/cancel", h.cancelCompletion)
	h.addResponseRoutes(g)
}

func (h *handlers) listModels(e *core.RequestEvent) error {
	models, err := h.app.OpenAI.Models(actorOf(e))
	return answer(e, map[string]any{"object": "list", "data": models}, err)
}

func (h *handlers) showModel(e *core.RequestEvent) error {
	model, err := h.app.OpenAI.Model(actorOf(e), idOf(e))
	return answer(e, model, err)
}

func (h *handlers) createCompletion(e *core.RequestEvent) error {
	try, err := readTry(e)
	if err != nil {
		return err
	}
	request, err := openai.ReadCompletion(try)
	if err != nil {
		return err
	}
	reply, err := h.app.OpenAI.Start(e.Request.Context(), actorOf(e), request.Call)
	if err != nil {
		return err
	}
	e.Response.Header().Set("X-Request-Id", reply.CompletionID())
	// Nothing of the body may be held while the reply runs, since its memory is given back.
	format := openai.CompletionFormat{Model: request.Model, IncludeUsage: request.IncludeUsage}
	if request.Stream {
		return h.streamCompletion(e, reply, format)
	}
	return h.answerCompletion(e, reply, format.Model)
}

func (h *handlers) showCompletion(e *core.RequestEvent) error {
	reply, model, err := h.app.OpenAI.FindCompletion(actorOf(e), idOf(e))
	if err != nil {
		return err
	}
	return h.answerCompletion(e, reply, model)
}

func (h *handlers) cancelCompletion(e *core.RequestEvent) error {
	reply, _, err := h.app.OpenAI.FindCompletion(actorOf(e), idOf(e))
	if err != nil {
		return err
	}
	if err := h.stopTask(e, reply.Task); err != nil {
		return err
	}
	task, err := h.app.Chats.Task(actorOf(e), reply.Task)
	if err != nil {
		return err
	}
	return answer(e, map[string]string{"id": reply.CompletionID(), "status": task.Status()}, nil)
}

func (h *handlers) answerCompletion(e *core.RequestEvent, reply openai.Reply, model string) error {
	var completion openai.Completion
	err := h.waitOpenAI(e, func(ctx context.Context) (err error) {
		completion, err = h.app.OpenAI.Complete(ctx, actorOf(e), reply, model)
		return err
	})
	return answer(e, completion, err)
}

func (h *handlers) streamCompletion(e *core.RequestEvent, reply openai.Reply, format openai.CompletionFormat) error {
	ctx := e.Request.Context()
	httpx.ReleaseBody(e)
	if err := h.app.OpenAI.AwaitOutput(ctx, actorOf(e), reply.Task); err != nil {
		return err
	}
	return h.streamOpenAI(e, brokenOffChunk, func(stream *httpx.EventStream) error {
		return h.app.OpenAI.StreamCompletion(ctx, actorOf(e), reply, format, stream)
	})
}

// streamOpenAI answers with the events that write sends. If it fails, some callers get brokenOff as the last.
func (h *handlers) streamOpenAI(e *core.RequestEvent, brokenOff string, write func(*httpx.EventStream) error) error {
	produce := func(stream *httpx.EventStream) error {
		err := write(stream)
		if err != nil && !e.Request.ProtoAtLeast(1, 1) { // for a proxy that heeds none of WithMarkedEnd's signs
			_ = stream.SendToAnyone([]byte(brokenOff))
		}
		return err
	}
	return httpx.WithMarkedEnd(e, func() error { return httpx.StreamEvents(e, &h.app.LoginChanges, produce) })
}

const (
	brokenOffError = `{"message":"The stream broke off, but the reply goes on.",` +
		`"type":"server_error","param":null,"code":"stream_broken"}`
	brokenOffChunk = `data: {"error":` + brokenOffError + "}\n\n"
)

// readTry reads a request's body, and the headers that tell whether it has been sent before.
func readTry(e *core.RequestEvent) (openai.Try, error) {
	body, err := io.ReadAll(e.Request.Body)
	if err != nil {
		return openai.Try{}, httpx.UnreadableBody(err)
	}
	retries, _ := strconv.Atoi(e.Request.Header.Get("X-Stainless-Retry-Count")) // most clients send none
	return openai.Try{
		Route: e.Request.Pattern, IdempotencyKey: e.Request.Header.Get("Idempotency-Key"),
		IsRetry: retries > 0, Body: body,
	}, nil
}

// waitOpenAI lets a plain call wait for its reply, however long that takes. It sends
// nothing meanwhile, because clients try again only if no answer has begun.
func (h *handlers) waitOpenAI(e *core.RequestEvent, wait func(ctx context.Context) error) error {
	httpx.ReleaseBody(e)
	control := http.NewResponseController(e.Response)
	if err := errors.Join(control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})); err != nil {
		return err
	}
	err := wait(e.Request.Context())
	_ = control.SetWriteDeadline(time.Now().Add(httpx.StalledReaderTimeout)) // it fails if the caller has left
	if _, refusal := httpx.CurrentLogin(e); refusal != nil {
		return refusal
	}
	return err
}
