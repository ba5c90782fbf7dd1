package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/audit"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

// changeSessions moves, archives or deletes many chats. It goes on if the caller leaves.
func (h *handlers) changeSessions(e *core.RequestEvent) error {
	var body struct {
		Changes []chat.Change `json:"changes"`
	}
	if err := e.BindBody(&body); err != nil {
		return httpx.UnreadableBody(err)
	}
	result, err := h.app.Chats.ChangeSessions(actorOf(e), body.Changes)
	if err != nil {
		return err
	}
	var shown []string
	for _, session := range result.Items {
		if !actorOf(e).Owns(session.Access()) {
			shown = append(shown, session.Id)
		}
	}
	return answer(e, result, h.app.RecordChatReads(e.Auth, audit.ReadChat, shown...))
}
