package hooks

import (
	"encoding/json/v2"
	"io"
	"net/http"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app"
	"github.com/chatkeep/chatkeep/app/aisdk"
	"github.com/chatkeep/chatkeep/app/chat"
)

const brokenOff = `data: {"type":"error","errorText":"The connection broke off. Reload the page for the rest of the reply."}` + "\n\n"

// bindAISDK serves the Vercel AI SDK's useChat.
func bindAISDK(a *app.App) {
	handlers := aiSDKRoutes{aisdk.New(a.Chats, a.Replies), a}
	routes(a, "/api/ai-sdk", func(group *routeGroup) {
		group.Bind(apis.RequireAuth(chat.Users))
		group.POST("", handlers.submit).Bind(asStream())
		group.GET("/{chat}/stream", handlers.resume).Bind(asStream())
		group.GET("/{chat}/messages", handlers.messages)
		group.POST("/{chat}/stop", handlers.stop)
	})
}

type aiSDKRoutes struct {
	*aisdk.Service
	app *app.App
}

func (r aiSDKRoutes) submit(e *core.RequestEvent) error {
	var request aisdk.Request
	if err := bindBody(e, &request); err != nil {
		return err
	}
	task, err := r.Submit(chat.ActorOf(e.Auth), request)
	if err != nil {
		return err
	}
	return r.stream(e, task)
}

func (r aiSDKRoutes) resume(e *core.RequestEvent) error {
	task, err := r.Pending(chat.ActorOf(e.Auth), e.Request.PathValue("chat"))
	if err != nil {
		return err
	}
	if task == "" {
		return e.NoContent(http.StatusNoContent)
	}
	return r.stream(e, task)
}

func (r aiSDKRoutes) stream(e *core.RequestEvent, task string) error {
	e.Response.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	return withMarkedEnd(e, func() error { return r.sendChunks(e, task) })
}

func (r aiSDKRoutes) sendChunks(e *core.RequestEvent, task string) error {
	return streamEvents(r.app, e, func(stream *eventStream) error {
		send := func(chunks []aisdk.Chunk) error {
			var frames []byte
			for _, chunk := range chunks {
				data, err := json.Marshal(chunk)
				if err != nil {
					return err
				}
				frames = append(append(append(frames, "data: "...), data...), "\n\n"...)
			}
			return stream.write(frames)
		}
		if err := r.Stream(e.Request.Context(), chat.ActorOf(e.Auth), task, send, stream.keepAlive); err != nil {
			if !e.Request.ProtoAtLeast(1, 1) { // for a proxy that heeds none of withMarkedEnd's signs
				_ = stream.writeToAnyone([]byte(brokenOff))
			}
			return err
		}
		return stream.write([]byte("data: [DONE]\n\n"))
	})
}

func (r aiSDKRoutes) messages(e *core.RequestEvent) error {
	return streamBody(e, "application/json", func(w io.Writer) error {
		return r.WriteHistory(w, chat.ActorOf(e.Auth), e.Request.PathValue("chat"))
	})
}

func (r aiSDKRoutes) stop(e *core.RequestEvent) error {
	stopped, err := r.Stop(e.Request.Context(), chat.ActorOf(e.Auth), e.Request.PathValue("chat"), paramsOf(e).Get("messageId"))
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, map[string]int{"stopped": stopped})
}
