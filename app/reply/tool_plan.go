package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/tool"
)

const (
	// maxCallsPerStep is how many calls of one step are run. Any more fail, so that the model asks again.
	maxCallsPerStep = 32

	warningUncertain = "An earlier call of this tool in this reply may or may not have run."
)

// plannedCall is what is known of a model's call before it is stored.
type plannedCall struct {
	tool.Call
	providerID string
	// refusal is why the call cannot run, in words for the model.
	refusal       error
	needsApproval bool
	// mustAsk says that the caller wants to be asked, even about a tool that was approved for the chat.
	mustAsk bool
	// isFunction says that the caller runs it. Its arguments may not be JSON.
	isFunction bool
}

// planCalls asks the executor about each call, which may take too long for a transaction.
func (t *task) planCalls(requested []model.ToolCall) ([]plannedCall, error) {
	allowed, err := t.callsLeft()
	if err != nil {
		return nil, err
	}
	executor := t.runner.opts.Tools
	plans := make([]plannedCall, len(requested))
	for i, request := range requested {
		plan := &plans[i]
		if call, isFunction := t.planFunctionCall(request); isFunction {
			*plan = call
			continue
		}
		allowed--
		plan.providerID = request.ID
		plan.Call, plan.refusal = t.tools.offer.Resolve(request.Name, []byte(request.Arguments))
		switch {
		// What a person approves must read the same to them, to Chatkeep and to the tool.
		case !plan.Arguments.IsValid():
			plan.Arguments, _ = json.Marshal(request.Arguments) // a string always can be
			plan.refusal = errors.New("the arguments repeat a name, or are not valid Unicode")
		case request.TooLong:
			plan.refusal = fmt.Errorf("a call's arguments can hold at most %d KB", model.MaxArgumentBytes>>10)
		case t.settings.Choices.ToolChoice == model.ToolsNone:
			plan.refusal = errors.New("no tool may be called in this reply; answer in text")
		case allowed < 0:
			const detail = "The model asked for more tool calls than the request's limit, which is %d."
			t.note(callsLimit, fmt.Sprintf(detail, t.settings.MaxToolCalls))
			plan.refusal = errors.New("this call was not run, since no more are allowed in this reply; answer in text")
		case i >= maxCallsPerStep:
			const detail = "The model asked for more than %d tool calls at once. " +
				"The others were not run, and it was told."
			t.note(callsLimit, fmt.Sprintf(detail, maxCallsPerStep))
			const tooMany = "this call was not run, since at most %d are in one step; ask for it again"
			plan.refusal = fmt.Errorf(tooMany, maxCallsPerStep)
		case plan.refusal == nil:
			plan.needsApproval = executor.NeedsApproval(t.ctx, t.tools.caller, plan.Call)
			plan.mustAsk = slices.Contains(t.settings.AlwaysAsk, plan.Server)
		}
	}
	return plans, nil
}

// callsLeft is how many more calls of the agent's tools the task's caller allows.
func (t *task) callsLeft() (int, error) {
	if t.settings.MaxToolCalls == 0 {
		return math.MaxInt, nil
	}
	made, err := t.runner.chats.CallStates(t.id)
	return t.settings.MaxToolCalls - len(made), err
}

// newCalls decides which calls fail, which ask a person, and which are approved as they are.
func newCalls(run *chat.Run, plans []plannedCall, offset int) ([]*chat.ToolCall, error) {
	remembered, rememberedErr := run.RememberedTools()
	uncertain, uncertainErr := run.UncertainTools()
	if err := errors.Join(rememberedErr, uncertainErr); err != nil {
		return nil, err
	}
	calls := make([]*chat.ToolCall, len(plans))
	for i, plan := range plans {
		call, err := run.NewToolCall()
		if err != nil {
			return nil, err
		}
		call.SetOffset(offset)
		call.SetProviderID(plan.providerID)
		call.SetServer(plan.Server)
		call.SetName(fmt.Sprintf("%.1000s", plan.Name))
		call.SetArguments(plan.Arguments)
		if plan.isFunction {
			call.SetWrittenArguments(string(plan.Arguments))
		}
		call.SetReadOnly(plan.ReadOnly)
		switch {
		case plan.refusal != nil:
			call.End(chat.CallFailed, asSentence(plan.refusal))
		case plan.isFunction:
			call.End(chat.CallDelegated, "")
		case slices.Contains(uncertain, call.Tool()):
			call.Ask(warningUncertain)
		case run.Task.Restored() && !plan.ReadOnly:
			call.Ask(chat.WarningRestored)
		case plan.mustAsk, plan.needsApproval && !slices.Contains(remembered, call.Tool()):
			call.Ask("")
		default:
			call.SetStatus(chat.CallApproved)
		}
		calls[i] = call
	}
	return calls, nil
}
