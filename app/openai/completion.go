package openai

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

// completionPrefix makes a completion's id of its task's.
const completionPrefix = "chatcmpl-"

// Completion is the answer of Chat Completions, or one chunk of it.
type Completion struct {
	ID       string   `json:"id"`
	Object   string   `json:"object"`
	Created  int64    `json:"created"`
	Model    string   `json:"model"`
	Choices  []choice `json:"choices"`
	Usage    *usage   `json:"usage,omitempty"`
	Chatkeep *Extras  `json:"chatkeep,omitempty"`
}

type choice struct {
	Index        int       `json:"index"`
	Message      *message  `json:"message,omitempty"`
	Delta        *delta    `json:"delta,omitempty"`
	Logprobs     *struct{} `json:"logprobs"`
	FinishReason *string   `json:"finish_reason"`
}

type message struct {
	Role      string     `json:"role"`
	Content   *string    `json:"content"`
	Refusal   *string    `json:"refusal"`
	Reasoning string     `json:"reasoning_content,omitempty"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
}

type toolCall struct {
	Index    *int         `json:"index,omitempty"` // in a stream
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function functionCall `json:"function"`
}

type functionCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type usage struct {
	Prompt            int            `json:"prompt_tokens"`
	Completion        int            `json:"completion_tokens"`
	Total             int            `json:"total_tokens"`
	PromptDetails     map[string]int `json:"prompt_tokens_details"`
	CompletionDetails map[string]int `json:"completion_tokens_details"`
}

func newCompletion(r Reply, modelName, object string) Completion {
	return Completion{ID: r.CompletionID(), Object: object, Created: r.Created.Unix(), Model: modelName}
}

// Complete waits for the end of a reply, and returns it.
func (s *Service) Complete(ctx context.Context, actor access.Actor, r Reply, modelName string) (Completion, error) {
	if err := s.replies.Wait(ctx, r.Task); err != nil {
		return Completion{}, err
	}
	m, err := s.chats.Message(actor, r.Task)
	if errors.Is(err, problem.ErrNotFound) {
		return Completion{}, s.explainMissing(actor, r.Task)
	}
	if err != nil {
		return Completion{}, err
	}
	if failure := Failure(m); failure != nil {
		return Completion{}, failure
	}
	answer, err := s.messageOf(m)
	completion := newCompletion(r, modelName, "chat.completion")
	completion.Choices = []choice{{Message: &answer, FinishReason: new(finishReasonOf(m, answer))}}
	completion.Usage, completion.Chatkeep = usageOf(m), new(ExtrasOf(m))
	return completion, err
}

// explainMissing says why a task that has nothing more to do has no message.
func (s *Service) explainMissing(actor access.Actor, id string) error {
	task, err := s.chats.Task(actor, id)
	switch {
	case errors.Is(err, problem.ErrNotFound):
		return errDeleted
	case err != nil:
		return err
	case task.IsUnfinished(): // as after a backup has been restored
		const message = "This reply waits for its chat's owner to decide on a tool call."
		return &Error{Status: http.StatusConflict, Code: "reply_waiting", Message: message}
	default:
		return &Error{Status: http.StatusInternalServerError, Code: "reply_failed", Message: task.Failure()}
	}
}

func (s *Service) messageOf(m *chat.Message) (message, error) {
	answer := message{Role: chat.RoleAssistant, Content: new(m.Content()), Reasoning: m.Reasoning()}
	switch m.FinishReason() {
	case model.FinishRefusal:
		answer.Content, answer.Refusal = nil, new(cmp.Or(m.Content(), strings.Join(reply.DescribeLeftOut(m), " ")))
	case model.FinishToolCalls:
		calls, err := s.callsOf(m.Id)
		if err != nil {
			return answer, err
		}
		for _, call := range calls {
			answer.ToolCalls = append(answer.ToolCalls, toolCall{
				ID: call.ID, Type: "function", Function: functionCall{call.Name, call.Arguments},
			})
		}
		answer.Content = OrNull(m.Content())
	}
	return answer, nil
}

func finishReasonOf(m *chat.Message, answer message) string {
	switch reason := m.FinishReason(); {
	case len(answer.ToolCalls) > 0: // some providers give this reason with no call
		return model.FinishToolCalls
	case reason == model.FinishLength, reason == model.FinishFilter:
		return reason
	case reply.IsOutOfSteps(m):
		return model.FinishLength
	default:
		return model.FinishStop
	}
}

func usageOf(m *chat.Message) *usage {
	u := UsageOf(m)
	return &usage{
		Prompt: u.InputTokens, Completion: u.OutputTokens, Total: u.InputTokens + u.OutputTokens,
		PromptDetails:     map[string]int{"cached_tokens": u.CachedInputTokens},
		CompletionDetails: map[string]int{"reasoning_tokens": u.ReasoningTokens},
	}
}

// FindCompletion returns the reply with a completion's id, and its model's name. A caller who
// hung up before the id came can give the request's Idempotency-Key instead.
func (s *Service) FindCompletion(actor access.Actor, id string) (r Reply, modelName string, err error) {
	earlier, err := earlierTries(s.app, Try{IdempotencyKey: id}.digests(actor))
	if err != nil {
		return r, "", err
	}
	taskID := strings.TrimPrefix(id, completionPrefix)
	if len(earlier) > 0 {
		taskID = earlier[0].Task
	}
	task, err := s.chats.Task(actor.WithoutReview(), taskID)
	if errors.Is(err, problem.ErrNotFound) || err == nil && !task.HasSettings() {
		const message = "There is no completion with this id, or with this Idempotency-Key."
		return r, "", &Error{Status: http.StatusNotFound, Code: "completion_not_found", Param: "id", Message: message}
	}
	if err != nil {
		return r, "", err
	}
	replying, err := agent.FindReplying(s.app, task.Agent())
	if err != nil { // it has been deleted since
		return replyOf(task), task.Model(), problem.IgnoreNotFound(err)
	}
	return replyOf(task), replying.Slug(), nil
}

// CompletionID is the id by which a caller knows a reply of Chat Completions.
func (r Reply) CompletionID() string { return completionPrefix + r.Task }
