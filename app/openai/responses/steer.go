package responses

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
)

const maxSteers = 16

var (
	errNotSteerable  = steeringError("response_not_found", "Only this connection's newest response can be steered.")
	errTooManySteers = steeringError("too_many_pending_steers", fmt.Sprintf("At most %d can wait.", maxSteers))
	errSteerTooLarge = steeringError(errMemoryAwaited.Code, errMemoryAwaited.Message)
	errNotActive     = steeringError("response_not_active", "The response has failed, was stopped, or was not followed.")
	errNoSuccessor   = steeringError("successor_creation_failed", "The request that was to take it was refused.")
	errAsksApproval  = steeringError("steering_not_supported", "The response has asked for approval. Answer that first.")
)

func steeringError(code, message string) *openai.Error {
	return &openai.Error{Status: http.StatusBadRequest, Code: code, Message: message}
}

// steer is a user's input for a response that is under way. It goes into the response after that one.
type steer struct {
	ID       string `json:"id,omitzero"`
	Previous string `json:"previous_response_id"`
	// Input is sent back only with a failure.
	Input jsontext.Value `json:"input,omitzero"`

	sent  message
	items []*item
	// isPending says that the caller has been told what it waits for.
	isPending bool
	end       func()
}

// steerEvent has the number of the event before it. Numbers of its own would differ in a replay.
type steerEvent struct {
	Type     string        `json:"type"`
	Sequence int64         `json:"sequence_number"`
	Steer    *steer        `json:"steer"`
	Error    *openai.Error `json:"error,omitzero"`
	Reason   string        `json:"reason,omitzero"`
	Required []callStub    `json:"required_input,omitzero"`
}

type callStub struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Name   string `json:"name"`
}

func readSteer(m message) (*steer, error) {
	body := openai.ReadBody(m.body)
	body.Require("previous_response_id", "input")
	body.Accept("type")
	read := &steer{Previous: body.String("previous_response_id"), items: readSteerInput(body), sent: m, end: m.Release}
	if len(read.items) == 0 {
		body.Fail("input", "steering takes one or more messages of the user's")
	}
	return read, body.Err()
}

// readSteerInput is stricter than readInput: it takes a user's messages, with their role and content alone.
func readSteerInput(body *openai.Fields) (items []*item) {
	if body.IsString("input") {
		return readInput(body)
	}
	for _, f := range body.Objects("input") {
		f.OneOf("type", messageItem)
		f.Require("role", "content")
		i := &item{Type: messageItem, Role: f.OneOf("role", chat.RoleUser), field: f.Path("")}
		i.Content = i.readContent(f, "content")
		items = append(items, i)
	}
	return items
}

// steer answers a response.steer.
func (s *socket) steer(ctx context.Context, m message) error {
	queued, err := readSteer(m)
	switch {
	case err != nil:
		return s.failSteer(ctx, queued, steeringError("invalid_input", err.Error()))
	case s.last == nil || s.last.ID() != queued.Previous:
		return s.failSteer(ctx, queued, errNotSteerable)
	case len(s.steers) == maxSteers:
		return s.failSteer(ctx, queued, errTooManySteers)
	}

	queued.ID = "steer_" + core.GenerateDefaultRandomId()
	undo := s.replies.EndAfterStep(s.last.record.Task)
	queued.end = func() {
		undo()
		m.Release()
	}
	s.steers = append(s.steers, queued)
	if err := s.report(ctx, steerEvent{Type: "response.steer.accepted", Steer: queued}); err != nil {
		return err
	}
	return s.applySteers(ctx)
}

// applySteers starts the successor of a response that has ended, unless the caller has results to give first.
func (s *socket) applySteers(ctx context.Context) error {
	if len(s.steers) == 0 || s.isBusy() {
		return nil
	}
	var required []callStub
	for _, i := range s.ended.Output {
		switch i.Type {
		case approvalRequestItem: // the answers go on with the same reply, which takes no new message
			return s.failSteers(ctx, errAsksApproval)
		case functionCallItem:
			required = append(required, callStub{functionOutputItem, i.CallID, i.Name})
		}
	}
	switch {
	case s.ended.Status == cancelled:
		return s.failSteers(ctx, errNotActive)
	case len(required) > 0 && s.waiting == nil:
		return s.reportPending(ctx, required)
	case len(required) > 0:
		return nil
	}

	next, err := s.createSuccessor(ctx)
	if err != nil {
		return s.failSteers(ctx, steeringError(errNoSuccessor.Code, s.connection.Explain(err).Message))
	}
	s.stream(ctx, next)
	return nil
}

// createSuccessor asks as the last response's request did.
func (s *socket) createSuccessor(ctx context.Context) (*Reader, error) {
	settings, err := s.chats.SettingsOf(s.last.task)
	if err != nil {
		return nil, err
	}
	asBefore := s.last.record.request
	asBefore.Previous, asBefore.Decisions = s.last.ID(), nil
	call := openai.Call{
		Model: asBefore.Model, Settings: *settings, Metadata: asBefore.Metadata, Temporary: !asBefore.Store,
		Params: paramNames,
	}
	a := &asked{call: call, request: asBefore, followsOwn: true, input: withSteers(nil, s.steers)}
	return s.create(ctx, s.actor, a)
}

// withSteers puts steering ahead of an input, but behind its functions' results, which must follow their calls.
func withSteers(input []*item, steers []*steer) []*item {
	at := 0
	for at < len(input) && input[at].Type == functionOutputItem {
		at++
	}
	for _, queued := range slices.Backward(steers) {
		input = slices.Insert(input, at, queued.items...)
	}
	return input
}

func (s *socket) reportPending(ctx context.Context, required []callStub) (err error) {
	event := steerEvent{Type: "response.steer.pending", Reason: "waiting_for_required_input", Required: required}
	for _, queued := range s.steers {
		if !queued.isPending {
			queued.isPending, event.Steer = true, queued
			err = errors.Join(err, s.report(ctx, event))
		}
	}
	return err
}

func (s *socket) takeSteers() []*steer {
	taken := s.steers
	s.steers = nil
	return taken
}

func (s *socket) failSteers(ctx context.Context, why *openai.Error) (err error) {
	for _, queued := range s.takeSteers() {
		err = errors.Join(err, s.failSteer(ctx, queued, why))
	}
	return err
}

func (s *socket) failSteer(ctx context.Context, refused *steer, why *openai.Error) error {
	defer refused.end()
	if input := jsontext.Value(gjson.GetBytes(refused.sent.body, "input").Raw); input.IsValid(encoding) {
		refused.Input = input
	}
	return s.report(ctx, steerEvent{Type: "response.steer.failed", Steer: refused, Error: why})
}

func (s *socket) report(ctx context.Context, event steerEvent) error {
	event.Sequence = s.sequence.Load()
	return s.send(ctx, event)
}
