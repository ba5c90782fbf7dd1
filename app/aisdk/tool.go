package aisdk

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"slices"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/tool"
)

// The states of a tool part.
const (
	inputAvailable    = "input-available"
	approvalRequested = "approval-requested"
	approvalResponded = "approval-responded"
	outputAvailable   = "output-available"
	outputError       = "output-error"
	outputDenied      = "output-denied"
)

// Approval is the request of a tool part and the answer to it. Its id is that of the call.
type Approval struct {
	ID       string `json:"id"`
	Approved *bool  `json:"approved,omitzero"`
	Reason   string `json:"reason,omitempty"`
	// RequestReason says why a tool that was approved before asks again.
	RequestReason string `json:"requestReason,omitempty"`
}

// toolPart describes a call. It is dynamic, since a page cannot know the tools, and
// provider-executed, so that the SDK does not ask the page to run it.
func toolPart(call *chat.ToolCall) Part {
	part := Part{
		Type: "dynamic-tool", ToolCallID: call.Id, ToolName: call.Name(), State: inputAvailable,
		Input: jsontext.Value(cmp.Or(string(call.Arguments()), "{}")), ProviderExecuted: true,
	}
	if call.Server() != "" {
		part.ToolName = tool.ModelName(call.Server(), call.Name())
	}
	switch call.Status() {
	case chat.CallPending:
		part.State, part.Approval = approvalRequested, &Approval{ID: call.Id, RequestReason: call.Warning()}
	case chat.CallDenied:
		part.State, part.Approval = outputDenied, &Approval{ID: call.Id, Approved: new(false), Reason: call.Failure()}
	case chat.CallDone:
		part.State, part.Output = outputAvailable, call.Result()
	case chat.CallFailed, chat.CallUnknown:
		part.State, part.ErrorText = outputError, cmp.Or(call.Failure(), "The call failed.")
	}
	return part
}

// toolChunks take a client's part from the state that it has, or from nothing, to this one.
func toolChunks(part Part, held string) (chunks []Chunk) {
	// A call that is approved stays as the client has it, until it ends.
	if held == part.State || held == approvalResponded && part.State == inputAvailable {
		return nil
	}
	call := part.ToolCallID
	if held == "" || part.State == inputAvailable {
		chunks = append(chunks, Chunk{
			Type: "tool-input-available", ToolCallID: call, ToolName: part.ToolName, Input: part.Input,
			Dynamic: true, ProviderExecuted: true,
		})
	}
	// The SDK expects a denied part to have an approval.
	if part.State == approvalRequested || part.State == outputDenied && held == "" {
		chunks = append(chunks, Chunk{
			Type: "tool-approval-request", ToolCallID: call, ApprovalID: call, Reason: part.Approval.RequestReason,
		})
	}
	switch part.State {
	case outputDenied:
		chunks = append(chunks, Chunk{Type: "tool-output-denied", ToolCallID: call})
	case outputAvailable, outputError:
		chunks = append(chunks, Chunk{
			Type: "tool-" + part.State, ToolCallID: call, Output: part.Output, ErrorText: part.ErrorText,
			Dynamic: true, ProviderExecuted: true,
		})
	}
	return chunks
}

// answered returns the reply in which a request answers approvals, or nil.
func (r Request) answered() *Message {
	message := r.last()
	if i := slices.IndexFunc(r.Messages, func(m Message) bool { return m.ID == r.MessageID }); i >= 0 {
		message = &r.Messages[i]
	}
	if message == nil || message.Role != chat.RoleAssistant || r.Trigger == triggerRegenerate ||
		!slices.ContainsFunc(message.Parts, Part.isAnswer) {
		return nil
	}
	return message
}

func (p Part) isAnswer() bool {
	return p.State == approvalResponded && p.Approval != nil && p.Approval.Approved != nil
}

// decide stores the answers in a reply, and returns its task. Only the decisions are
// taken: the tool and its arguments are the stored ones, whatever the client says.
func (s *Service) decide(user access.Actor, r Request, reply *Message) (task string, err error) {
	session, err := findSession(s.app, user, r.ID)
	if err != nil {
		return "", problem.NotFoundAsInvalid(err, "id", "there is no such chat")
	}
	err = s.chats.For(user.ID).Transact(func(tx *chat.Store) error {
		for _, part := range reply.Parts {
			if !part.isAnswer() {
				continue
			}
			call, err := tx.ToolCall(user, part.Approval.ID)
			if err == nil && (call.Session() != session.Id || task != "" && call.Task() != task) {
				err = problem.ErrNotFound
			}
			if err != nil {
				return problem.NotFoundAsInvalid(err, "messages", "this reply has no such request for approval")
			}
			task = call.Task()
			answer := part.Approval
			decision := chat.Decision{Approve: *answer.Approved, Reason: answer.Reason, Remember: r.Remember}
			// If another decision came first, the stream shows what has become of the call.
			if _, err := tx.Decide(user, call.Id, decision); err != nil && !errors.Is(err, chat.ErrDecided) {
				return err
			}
		}
		return nil
	})
	return task, err
}
