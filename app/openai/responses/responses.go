// Package responses serves OpenAI's Responses API. A response is a view of a task: its items and events
// are worked out from the task's text and calls whenever they are read. A task that asks for approval
// is seen as several responses, one for each round of questions.
package responses

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

const idPrefix = "resp_"

// encoding gives the same bytes for the same value, and fails on nothing that a model may have written.
var encoding = json.JoinOptions(
	json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Service creates and reads responses.
type Service struct {
	app     core.App
	chats   *chat.Store
	writes  *writequeue.Queue
	replies *reply.Runner
	calls   *openai.Service
}

// New returns a Service.
func New(
	app core.App, chats *chat.Store, writes *writequeue.Queue, replies *reply.Runner, calls *openai.Service,
) *Service {
	return &Service{app: app, chats: chats, writes: writes, replies: replies, calls: calls}
}

// Open returns the reader of a stored response that the actor may read.
func (s *Service) Open(actor access.Actor, id string) (*Reader, error) {
	reader, err := s.openAny(actor, id)
	if err == nil && !reader.record.request.isKept() {
		return nil, notFound(id)
	}
	return reader, err
}

// openAny is Open that also finds a response made with store: false, for as long as its chat is there.
func (s *Service) openAny(actor access.Actor, id string) (*Reader, error) {
	bare, hasPrefix := strings.CutPrefix(id, idPrefix)
	if !hasPrefix {
		return nil, notFound(id)
	}
	reader, err := s.open(actor, bare)
	if errors.Is(err, problem.ErrNotFound) {
		return nil, notFound(id)
	}
	return reader, err
}

// open takes the id of a record, and returns problem.ErrNotFound for a missing or foreign one.
func (s *Service) open(actor access.Actor, id string) (*Reader, error) {
	found, err := findRecord(s.app, id)
	if err != nil {
		return nil, err
	}
	task, err := s.chats.Task(actor.WithoutReview(), found.Task)
	if err != nil {
		return nil, err
	}
	return &Reader{Service: s, actor: actor, record: found, task: task}, nil
}

// Cancel has stop end a response's task, and returns the response. One that has ended stays as it is,
// but if it has asked for approval and got no answer, its task is stopped all the same.
func (s *Service) Cancel(
	ctx context.Context, actor access.Actor, id string, stop func(task string) error,
) (*Response, error) {
	reader, err := s.openAny(actor, id)
	if err != nil {
		return nil, err
	}
	isLast, err := reader.record.isLast(s.app)
	if err == nil && isLast {
		err = stop(reader.record.Task)
	}
	if err != nil {
		return nil, err
	}
	return reader.Now(ctx)
}

// Deleted is the answer to a DELETE.
type Deleted struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Deleted bool   `json:"deleted"`
}

// Delete removes a response's reply, with the input that no other reply has used.
func (s *Service) Delete(actor access.Actor, id string) (Deleted, error) {
	reader, err := s.openAny(actor, id)
	if err != nil {
		return Deleted{}, err
	}
	if err := s.chats.CheckCancel(actor, reader.record.Task); err != nil { // the same right as to delete
		return Deleted{}, err
	}
	return Deleted{ID: id, Object: "response", Deleted: true}, s.calls.Remove(reader.record.Task)
}

func notFound(id string) *openai.Error {
	return &openai.Error{
		Status: http.StatusNotFound, Code: "not_found",
		Message: fmt.Sprintf("Response with id '%.100s' not found.", id),
	}
}
