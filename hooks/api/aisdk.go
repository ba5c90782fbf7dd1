package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/aisdk"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// These handlers serve the Vercel AI SDK's useChat.

const brokenOffEvent = `data: {"type":"error",` +
	`"errorText":"The connection broke off. Reload the page for the rest of the reply."}` + "\n\n"

func (h *handlers) submitAISDK(e *core.RequestEvent) error {
	var request aisdk.Request
	if err := httpx.BindBody(e, &request); err != nil {
		return err
	}
	reply, err := h.app.AISDK.Submit(actorOf(e), request)
	if err != nil {
		return err
	}
	return h.streamAISDK(e, reply)
}

func (h *handlers) resumeAISDK(e *core.RequestEvent) error {
	task, err := h.app.AISDK.Pending(actorOf(e), e.Request.PathValue("chat"))
	if err != nil {
		return err
	}
	if task == "" {
		return e.NoContent(http.StatusNoContent)
	}
	return h.streamAISDK(e, aisdk.Reply{Task: task})
}

func (h *handlers) listAISDKMessages(e *core.RequestEvent) error {
	return httpx.StreamBody(e, "application/json", h.inBatches(e, func(w io.Writer) error {
		return h.app.AISDK.WriteHistory(w, actorOf(e), e.Request.PathValue("chat"))
	}))
}

func (h *handlers) stopAISDK(e *core.RequestEvent) error {
	only := httpx.ParamsOf(e).Get("messageId")
	stopped, err := h.app.AISDK.Stop(e.Request.Context(), actorOf(e), e.Request.PathValue("chat"), only)
	return answer(e, map[string]int{"stopped": stopped}, err)
}

func (h *handlers) streamAISDK(e *core.RequestEvent, reply aisdk.Reply) error {
	e.Response.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	produce := func(stream *httpx.EventStream) error { return h.sendAISDKReply(e, stream, reply) }
	return httpx.WithMarkedEnd(e, func() error { return httpx.StreamEvents(e, &h.app.LoginChanges, produce) })
}

func (h *handlers) sendAISDKReply(e *core.RequestEvent, stream *httpx.EventStream, reply aisdk.Reply) error {
	send := func(chunks []aisdk.Chunk) error { return sendChunks(stream, chunks) }
	if err := h.app.AISDK.Stream(e.Request.Context(), actorOf(e), reply, send, stream.KeepAlive); err != nil {
		if !e.Request.ProtoAtLeast(1, 1) { // for a proxy that heeds none of WithMarkedEnd's signs
			_ = stream.SendToAnyone([]byte(brokenOffEvent))
		}
		return err
	}
	return stream.Send([]byte("data: [DONE]\n\n"))
}

func sendChunks(stream *httpx.EventStream, chunks []aisdk.Chunk) error {
	var frames []byte
	for _, chunk := range chunks {
		data, err := json.Marshal(chunk, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err != nil {
			return err
		}
		frames = append(frames, "data: "...)
		frames = append(frames, data...)
		frames = append(frames, "\n\n"...)
	}
	return stream.Send(frames)
}
