package responses

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
)

// Created is a new response, or that of a request's first try, and how its caller wants it.
type Created struct {
	*Reader
	Streamed, Background bool
}

// Create starts the response to a POST. Nothing that happens to ctx stops it afterwards.
func (s *Service) Create(ctx context.Context, actor access.Actor, try openai.Try) (Created, error) {
	a := newAsked(try)
	if err := a.readResponse(); err != nil {
		return Created{}, err
	}
	reader, err := s.create(ctx, actor, a)
	return Created{reader, a.stream, a.request.Background}, err
}

func (s *Service) create(ctx context.Context, actor access.Actor, a *asked) (_ *Reader, err error) {
	earlier := &outputs{Service: s, actor: actor, byResponse: map[string][]*item{}}
	a.input, err = earlier.resolve(ctx, a.input)
	if err != nil {
		return nil, err
	}

	var id string
	if last := len(a.input) - 1; last >= 0 && a.input[last].Type == approvalResponseItem {
		id, err = s.resume(actor, a)
	} else {
		id, err = s.start(ctx, earlier, a)
	}
	if err != nil {
		return nil, err
	}
	return s.open(actor, id)
}

// start begins a task, and returns the id of its first response.
func (s *Service) start(ctx context.Context, earlier *outputs, a *asked) (string, error) {
	actor, call, turns := earlier.actor, a.call, turnsOf(a.input)
	if err := s.checkToolServers(actor, a); err != nil {
		return "", err
	}
	after, stored, err := s.findPlace(actor, a, turns)
	if err != nil {
		return "", err
	}
	call.After, call.Background = after, a.request.Background
	for _, t := range turns[stored:] {
		messages, err := earlier.spellOut(ctx, t)
		if err != nil {
			return "", err
		}
		call.Messages = append(call.Messages, messages...)
	}

	a.request.InputDigest = digestOf(turns)
	call.Saved = func(tx core.App, started openai.Reply) error {
		return (&record{ID: started.Task, Task: started.Task, request: a.request}).insert(tx)
	}
	started, err := s.calls.Start(ctx, actor, call)
	return started.Task, err
}

// findPlace returns the message that the input goes on from, if any, and how many of its turns lead there.
func (s *Service) findPlace(actor access.Actor, a *asked, turns []turn) (after string, stored int, err error) {
	if a.request.Previous == "" {
		whole := a.call
		whole.Messages = messagesOf(turns)
		return s.calls.FindBranch(actor, whole)
	}
	open := s.Open
	if a.followsOwn {
		open = s.openAny
	}
	previous, err := open(actor, a.request.Previous)
	if _, isMissing := errors.AsType[*openai.Error](err); isMissing {
		const reason = "Previous response with id '%.100s' not found."
		missing := openai.Invalid("previous_response_id", reason, a.request.Previous)
		missing.Code = "previous_response_not_found"
		return "", 0, missing
	}
	if err != nil {
		return "", 0, err
	}
	return previous.task.Id, 0, previous.checkEnded()
}

// checkEnded says why a new message cannot follow the response. It can follow one whose requests
// for approval were cancelled instead of answered.
func (r *Reader) checkEnded() error {
	if r.record.pause.isSet() {
		isLast, err := r.record.isLast(r.app)
		if err != nil || isLast && r.task.Status() == chat.Cancelled {
			return err
		}
		const reason = "The previous response has asked for approval, so only an mcp_approval_response for each " +
			"request can follow it. Answer them, or cancel it, or name the response that came of the answers."
		return openai.Invalid("previous_response_id", reason)
	}
	if r.task.IsUnfinished() {
		return openai.Invalid("previous_response_id", "The previous response has not ended. Wait for it, or cancel it.")
	}
	return nil
}

func (s *Service) checkToolServers(actor access.Actor, a *asked) error {
	if len(a.request.ToolServers) == 0 {
		return nil
	}
	replying, err := agent.FindFor(s.app, actor, a.call.Model)
	if err != nil {
		return problem.IgnoreNotFound(err) // Start has the words for that
	}
	tools, err := replying.Tools()
	if err != nil {
		return err
	}
	for _, label := range a.request.ToolServers {
		isOfServer := func(entry string) bool { return entry == label || strings.HasPrefix(entry, label+"/") }
		if !slices.ContainsFunc(tools, isOfServer) {
			return openai.Invalid("tools", "This agent has no tool server '%.100s'.", label)
		}
	}
	return nil
}
