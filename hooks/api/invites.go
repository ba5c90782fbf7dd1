package api

import (
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/team"
	"github.com/chatkeep/chatkeep/hooks/httpx"
)

func (h *handlers) createInvite(e *core.RequestEvent) error {
	var body team.NewInvite
	// A misspelt email would make a link that anyone can use with any address.
	if e.Request.ContentLength != 0 {
		if err := httpx.BindKnownFields(e, &body); err != nil {
			return err
		}
	}
	invite, err := h.app.Team.Invite(e.Auth, body, h.publicURL(e))
	return answer(e, invite, err)
}

func (h *handlers) listInvites(e *core.RequestEvent) error {
	invites, err := h.app.Team.ListInvites()
	return answerItems(e, invites, err)
}

func (h *handlers) revokeInvite(e *core.RequestEvent) error {
	return answerNoContent(e, h.app.Team.RevokeInvite(e.Auth, idOf(e)))
}

// checkInvite is a POST, so that the token stays out of logs.
func (h *handlers) checkInvite(e *core.RequestEvent) error {
	var body struct {
		Token string `json:"token"`
	}
	if err := httpx.BindBody(e, &body); err != nil {
		return err
	}
	offer, err := h.app.Team.CheckInvite(body.Token)
	return answer(e, offer, err)
}

// acceptInvite gives no login. That comes from signing in, with whatever methods and factors are set up.
func (h *handlers) acceptInvite(e *core.RequestEvent) error {
	var body team.Acceptance
	if err := httpx.BindBody(e, &body); err != nil {
		return err
	}
	user, err := h.app.Team.AcceptInvite(body)
	if err != nil {
		return err
	}
	return answer(e, map[string]string{"id": user.Id, "email": user.Email()}, nil)
}
