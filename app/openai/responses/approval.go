package responses

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
)

// maxMetadataBytes is what a chat takes, which checks that of a task's first response.
const maxMetadataBytes = 16 << 10

// decision is a caller's answer to a request for approval.
type decision struct {
	Call    string `json:"call"`
	Approve bool   `json:"approve"`
	Reason  string `json:"reason,omitzero"`

	field string
}

// resume decides the calls that a response has asked about, and returns the id of the response that shows
// what its task does next. There is only one, so a request that comes twice gets the same.
func (s *Service) resume(actor access.Actor, a *asked) (id string, err error) {
	if encoded, _ := Encode(a.request.Metadata); len(encoded) > maxMetadataBytes { // strings always can be encoded
		return "", openai.Invalid("metadata", "The metadata can hold at most %d KB.", maxMetadataBytes>>10)
	}
	last := a.input[len(a.input)-1]
	holder, call := parseItemID(last.ApprovalRequestID)
	paused, err := s.open(actor, holder)
	if errors.Is(err, problem.ErrNotFound) || err == nil && !paused.record.pause.asks(call) {
		return "", noSuchRequest(last)
	}
	if err != nil {
		return "", err
	}
	if err := paused.checkUnchanged(a); err != nil {
		return "", err
	}
	decisions, err := paused.decisionsIn(a.input)
	if err != nil {
		return "", err
	}

	next := paused.record.successor(a, decisions)
	err = s.writes.Transact(s.app, actor.ID, func(tx core.App) error {
		rounds, err := recordsOf(tx, next.Task)
		if err != nil {
			return err
		}
		if len(rounds) > next.Round { // a call that is pending now has been asked about anew
			next, err = findRecord(tx, rounds[next.Round])
			if err != nil {
				return err
			}
			return checkSame(decisions, next.request.Decisions)
		}
		for _, d := range decisions {
			if err := d.apply(s.chats.In(tx), actor, paused.record.pause); err != nil {
				return err
			}
		}
		return next.insert(tx)
	})
	if err != nil {
		return "", err
	}
	return next.ID, nil
}

func (r *record) successor(a *asked, decisions []decision) *record {
	next := &record{ID: core.GenerateDefaultRandomId(), Task: r.Task, Round: r.Round + 1, request: r.request}
	next.request.Previous, next.request.Decisions = idPrefix+r.ID, decisions
	next.request.Background, next.request.Metadata = a.request.Background, a.request.Metadata
	return next
}

func noSuchRequest(answer *item) error {
	const reason = "No response has asked for an approval with the id '%.100s'."
	return openai.Invalid(answer.field+".approval_request_id", reason, answer.ApprovalRequestID)
}

// decisionsIn finds one decision for each call that the response has asked about. Those of
// earlier rounds may come with the rest of the conversation.
func (r *Reader) decisionsIn(input []*item) ([]decision, error) {
	rounds, err := recordsOf(r.app, r.record.Task)
	if err != nil {
		return nil, err
	}
	turns := turnsOf(input)
	var decisions []decision
	unanswered := maps.Clone(r.record.pause.Warnings)
	for _, i := range turns[len(turns)-1] {
		holder, call := parseItemID(i.ApprovalRequestID)
		if i.Type != approvalResponseItem || holder != r.record.ID && slices.Contains(rounds, holder) {
			continue
		}
		if holder != r.record.ID || !r.record.pause.asks(call) {
			return nil, noSuchRequest(i)
		}
		if _, isFirst := unanswered[call]; !isFirst {
			return nil, openai.Invalid(i.field, "This request for approval is answered twice.")
		}
		delete(unanswered, call)
		decisions = append(decisions, decision{Call: call, Approve: *i.Approve, Reason: i.Reason, field: i.field})
	}
	if len(unanswered) > 0 {
		first := itemID(approvalRequestItem, r.record.ID, slices.Min(slices.Collect(maps.Keys(unanswered))))
		return nil, openai.Invalid("input", "All requests for approval are answered together, and '%s' is not.", first)
	}
	return decisions, nil
}

// checkUnchanged refuses a request that would have the task go on in another way than it began.
func (r *Reader) checkUnchanged(a *asked) error {
	const reason = "An approval goes on with the reply that asked for it, so '%s' must be as it was then, or left out."
	began, err := findRecord(r.app, r.record.Task)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"", r.ID(), began.request.Previous}, a.request.Previous) {
		return openai.Invalid("previous_response_id", "This is not the response that has asked for these approvals.")
	}
	if digest := digestOf(turnsOf(a.input)); digest != "" && digest != began.request.InputDigest {
		const reason = "Approvals go on with the reply that asked for them. They can come alone, or after the same " +
			"input as then and that reply's output, but not with other messages."
		return openai.Invalid("input", reason)
	}

	settings, err := r.chats.SettingsOf(r.task)
	if err != nil {
		return err
	}
	before, beforeErr := fieldsOf(newParameters(settings, began.request))
	now, nowErr := fieldsOf(newParameters(&a.call.Settings, a.request))
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if a.body.Has(name) && !bytes.Equal(before[name], now[name]) {
			return openai.Invalid(name, reason, name)
		}
	}
	return errors.Join(beforeErr, nowErr)
}

// fieldsOf gives each parameter in a form that is equal for equal values.
func fieldsOf(p parameters) (fields map[string]jsontext.Value, err error) {
	encoded, err := json.Marshal(p, encoding)
	if err != nil {
		return nil, err
	}
	if err := (*jsontext.Value)(&encoded).Canonicalize(encoding); err != nil {
		return nil, err
	}
	err = json.Unmarshal(encoded, &fields, encoding)
	return fields, err
}

// apply leaves a call pending if it has gained a warning since the caller was asked. The next response shows that.
func (d decision) apply(tx *chat.Store, actor access.Actor, asked pause) error {
	call, err := tx.ToolCall(actor, d.Call)
	if err != nil || d.Approve && call.Status() == chat.CallPending && call.Warning() != asked.Warnings[d.Call] {
		return err
	}
	call, err = tx.Decide(actor, d.Call, chat.Decision{Approve: d.Approve, Reason: d.Reason})
	if invalid, ok := errors.AsType[*problem.InvalidError](err); ok {
		return openai.Invalid(d.field+"."+invalid.Field, "%s", invalid.Reason)
	}
	if errors.Is(err, chat.ErrDecided) {
		return d.conflict(call.Failure())
	}
	return err
}

func checkSame(decisions, earlier []decision) error {
	for _, d := range decisions {
		if slices.ContainsFunc(earlier, func(e decision) bool { return e.Call == d.Call && e.Approve != d.Approve }) {
			return d.conflict("")
		}
	}
	return nil
}

func (d decision) conflict(why string) error {
	reason := strings.TrimSpace("This call has already been decided the other way. " + why)
	conflict := openai.Invalid(d.field+".approve", "%s", reason)
	conflict.Status, conflict.Code = http.StatusConflict, "already_decided"
	return conflict
}

// decisionItems are the response's own input, if that was approvals.
func (r *record) decisionItems() (items []*item) {
	for _, d := range r.request.Decisions {
		items = append(items, &item{
			ID: itemID(approvalResponseItem, r.ID, d.Call), Type: approvalResponseItem, Status: completed,
			ApprovalRequestID: itemID(approvalRequestItem, r.resumes.Response, d.Call),
			Approve:           &d.Approve, Reason: d.Reason,
		})
	}
	return items
}
