package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/openai/responses"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// brokenOffResponse has no number, since no replay will have it.
const brokenOffResponse = "event: error\n" + `data: {"type":"error","error":` + brokenOffError + "}\n\n"

func (h *handlers) addResponseRoutes(g *routeGroup) {
	g.POST("/responses", h.createResponse).BindFunc(h.countAsStream)
	g.GET("/responses", h.serveResponseSocket).BindFunc(h.countAsStream, endWithToken)
	g.POST("/responses/compact", h.compactResponse).BindFunc(h.countAsStream)
	g.GET("/responses/{id}", h.showResponse).Bind(apis.SkipSuccessActivityLog()).BindFunc(h.countAsStream)
	g.DELETE("/responses/{id}", h.deleteResponse)
	g.POST("/responses/{id}/cancel", h.cancelResponse)
	g.GET("/responses/{id}/input_items", h.listResponseInput).BindFunc(h.limitRead)
}

func (h *handlers) createResponse(e *core.RequestEvent) error {
	try, err := readTry(e)
	if err != nil {
		return err
	}
	ctx := e.Request.Context()
	created, err := h.app.Responses.Create(ctx, actorOf(e), try)
	if err != nil {
		return err
	}
	e.Response.Header().Set("X-Request-Id", created.ID())
	httpx.ReleaseBody(e)

	var response *responses.Response
	switch {
	case created.Streamed:
		if err := created.AwaitOutput(ctx); err != nil {
			return err
		}
		return h.streamResponse(e, created.Reader, 0)
	case created.Background:
		response, err = created.Now(ctx)
	default:
		err = h.waitOpenAI(e, func(ctx context.Context) (err error) {
			response, err = created.Wait(ctx)
			return err
		})
	}
	return answerResponse(e, response, err)
}

func (h *handlers) compactResponse(e *core.RequestEvent) error {
	try, err := readTry(e)
	if err != nil {
		return err
	}
	reader, err := h.app.Responses.StartCompaction(e.Request.Context(), actorOf(e), try)
	if err != nil {
		return err
	}
	var compaction *responses.Compaction
	err = h.waitOpenAI(e, func(ctx context.Context) (err error) {
		compaction, err = reader.WaitForCompaction(ctx)
		return err
	})
	return answerResponse(e, compaction, err)
}

func (h *handlers) serveResponseSocket(e *core.RequestEvent) error {
	serve := func(ctx context.Context, socket *httpx.Socket) error {
		return h.app.Responses.Serve(ctx, actorOf(e), responseSocket{socket, e})
	}
	return httpx.ServeSocket(e, &h.app.LoginChanges, h.memory, aiSDKBody, serve)
}

type responseSocket struct {
	*httpx.Socket
	request *core.RequestEvent
}

func (s responseSocket) Read(ctx context.Context) ([]byte, responses.Memory, error) {
	return s.Socket.Read(ctx)
}

func (s responseSocket) Explain(err error) *openai.Error {
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		return failure
	}
	failure := openAIErrorOf(s.request.Request, err)
	// No request ends with the error, to log it.
	if failure.Status == http.StatusInternalServerError && !httpx.IsOrdinaryEnd(err) {
		s.request.App.Logger().Error("A request over a WebSocket has failed", "error", err)
	}
	return failure
}

func (h *handlers) showResponse(e *core.RequestEvent) error {
	stream, first, err := responses.ParseRetrieval(e.Request.URL.Query())
	if err != nil {
		return err
	}
	reader, err := h.app.Responses.Open(actorOf(e), idOf(e))
	if err != nil {
		return err
	}
	if stream {
		return h.streamResponse(e, reader, first)
	}
	response, err := reader.Now(e.Request.Context())
	return answerResponse(e, response, err)
}

func (h *handlers) streamResponse(e *core.RequestEvent, reader *responses.Reader, first int) error {
	return h.streamOpenAI(e, brokenOffResponse, func(stream *httpx.EventStream) error {
		return reader.Stream(e.Request.Context(), first, stream)
	})
}

func (h *handlers) cancelResponse(e *core.RequestEvent) error {
	stop := func(task string) error { return h.stopTask(e, task) }
	response, err := h.app.Responses.Cancel(e.Request.Context(), actorOf(e), idOf(e), stop)
	return answerResponse(e, response, err)
}

func (h *handlers) deleteResponse(e *core.RequestEvent) error {
	deleted, err := h.app.Responses.Delete(actorOf(e), idOf(e))
	return answer(e, deleted, err)
}

func (h *handlers) listResponseInput(e *core.RequestEvent) error {
	page, err := responses.ParsePage(e.Request.URL.Query())
	if err != nil {
		return err
	}
	reader, err := h.app.Responses.Open(actorOf(e), idOf(e))
	if err != nil {
		return err
	}
	items, err := reader.InputItems(e.Request.Context(), page)
	return answerResponse(e, items, err)
}

// answerResponse is answer with the encoding that streams have.
func answerResponse(e *core.RequestEvent, result any, err error) error {
	if err != nil {
		return err
	}
	encoded, err := responses.Encode(result)
	if err != nil {
		return err
	}
	return e.Blob(http.StatusOK, "application/json", encoded)
}
