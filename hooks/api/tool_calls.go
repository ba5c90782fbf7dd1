package api

import (
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) decideToolCall(e *core.RequestEvent) error {
	var body struct {
		Approve  *bool  `json:"approve"`
		Reason   string `json:"reason"`
		Remember bool   `json:"remember"`
	}
	if err := e.BindBody(&body); err != nil {
		return httpx.UnreadableBody(err)
	}
	if body.Approve == nil {
		return problem.Invalid("approve", "approve must be true or false")
	}
	decision := chat.Decision{Approve: *body.Approve, Reason: body.Reason, Remember: body.Remember}
	call, err := h.app.Chats.Decide(actorOf(e), idOf(e), decision)
	if !errors.Is(err, chat.ErrDecided) {
		return answer(e, call, err)
	}
	if decision.Approve {
		return e.Error(http.StatusConflict, "This call has already been denied.", nil)
	}
	return e.Error(http.StatusConflict, "This call can no longer be denied: it is "+call.Status()+".", nil)
}
