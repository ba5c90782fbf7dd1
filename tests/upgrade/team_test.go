package upgrade_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	h "github.com/chatkeep/chatkeep/tests/harness"
)

const (
	groupInstructions = "Talk only of cooking."
	auditPath         = "/api/chat/audit?perPage=200"
)

// team is a group with an agent, a budget and an invite; a suspended user; and the audit log.
type team struct {
	Agent, Budget, Invite       string
	SuspendedID, SuspendedEmail string
	Audit                       json.RawMessage
}

func (m *team) make(w *world) {
	owner := w.Owner()
	group := add(owner, "groups", h.Fields{"name": "Cooks", "members": []string{w.ann.ID}})
	m.Agent = add(owner, "agents", h.Fields{
		"slug": "chef", "name": "Chef", "instructions": groupInstructions, "groups": []string{group},
		"provider": owner.List("agents", "default = true").OK().Str("items.0.provider"), "model": h.ModelName,
	})
	m.Budget = add(owner, "budgets", h.Fields{"group": group, "period": "month", "tokens": 50_000_000})

	link := owner.Post("/api/chat/invites", h.Fields{"groups": []string{group}}).OK().Str("url")
	_, m.Invite, _ = strings.Cut(link, "#")
	w.exec("UPDATE invites SET expiresAt = ?", never)

	bob := w.Member()
	owner.Update("users", bob.ID, h.Fields{"suspended": true}).OK()
	m.SuspendedID, m.SuspendedEmail = bob.ID, bob.Email
}

func (m *team) noteAudit(w *world) {
	entries := w.Owner().Get(auditPath).OK().At("items")
	w.contains("the audit log", entries.Raw, "groups.create", "invites.create", "keys.create")
	m.Audit = json.RawMessage(entries.Raw)
}

func (m *team) check(w *world) {
	log := w.Owner().Get(auditPath).OK()
	for _, was := range gjson.ParseBytes(m.Audit).Array() {
		now := log.Get(fmt.Sprintf("items.#(id==%d)", was.Get("id").Int()))
		for field, value := range was.Map() {
			w.equal(field+" of an audit entry", now.Get(field).Value(), value.Value())
		}
	}

	login := h.Fields{"identity": m.SuspendedEmail, "password": h.Password}
	refusal := w.Guest().Post("/api/collections/users/auth-with-password", login).Want(403)
	w.contains("the refusal", refusal.Body, "suspended")
	w.Owner().Update("users", m.SuspendedID, h.Fields{"suspended": false}).OK()
	outsider := w.SignIn("users", m.SuspendedEmail)
	outsider.View("agents", m.Agent).Want(404)
	w.equal("budgets outside the group", outsider.Get("/api/chat/budgets").OK().Num("items.#"), 0)

	const invited = "invited@example.com"
	account := h.Fields{"token": m.Invite, "email": invited, "password": h.Password}
	w.Guest().Post("/api/chat/invites/accept", account).OK()
	for _, member := range []*h.Client{w.ann, w.SignIn("users", invited)} {
		member.View("agents", m.Agent).OK()
		budgets := member.Get("/api/chat/budgets").OK().Str("items.#.[id,limit]")
		w.equal("budgets in the group", budgets, fmt.Sprintf("[[%q,50000000]]", m.Budget))
	}
}
