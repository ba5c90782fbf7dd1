package responses

import (
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/reply"
)

// endStep adds a step's calls, and reports whether it is done with them. The agent's own come first, one
// after the other in the model's order, whichever ends first. Then come either the requests for approval,
// or the calls of the caller's functions: these wait for the step's last response.
func (o *output) endStep(state *reply.State, sources []chat.Source) bool {
	step := o.steps + 1
	if step >= o.record.resumes.Step {
		calls := slices.DeleteFunc(slices.Clone(state.Calls), func(c *chat.ToolCall) bool { return c.Step() != step })
		if len(calls) == 0 { // they were saved after the state's were read
			return false
		}
		o.closeReasoning(completed)
		o.closeMessage(completed, sources)
		for _, call := range calls {
			if o.reports(call) && !o.addToolCall(call) {
				return false
			}
		}
		o.addCallsForCaller(step, calls)
	}
	o.steps, o.text.inStep, o.reasoning.inStep = step, false, false
	return true
}

// reports says whether a call is an mcp_call of this response. One that was denied when the caller was
// asked has no such item, as at OpenAI.
func (o *output) reports(call *chat.ToolCall) bool {
	switch {
	case call.Status() == chat.CallDelegated, o.record.pause.asks(call.Id):
		return false
	case call.Step() == o.record.resumes.Step:
		return o.record.resumes.asks(call.Id) && call.Status() != chat.CallDenied
	default:
		return true
	}
}

// addToolCall adds as much of one of the agent's calls as is certain, and reports whether that is all.
func (o *output) addToolCall(call *chat.ToolCall) (ended bool) {
	if call.IsOpen() && call.Status() != chat.CallStarted { // it may yet be a request for approval
		return false
	}
	placed := o.calls[call.Id]
	if placed == nil {
		i := callItem(toolCallItem, o.record.ID, call)
		if o.record.resumes.asks(call.Id) {
			i.ApprovalRequestID = itemID(approvalRequestItem, o.record.resumes.Response, call.Id)
		}
		placed = o.openCall(i, "response.mcp_call_arguments")
		o.events.add("response.mcp_call.in_progress", placed.event(event{}))
		o.calls[call.Id] = placed
	}
	if placed.Status == inProgress && !call.IsOpen() {
		placed.setOutcome(call)
		o.events.add("response.mcp_call."+placed.Status, placed.event(event{}))
		o.close(placed)
	}
	return placed.Status != inProgress
}

func (o *output) addCallsForCaller(step int, calls []*chat.ToolCall) {
	pause := o.record.pause
	o.paused = pause.Step == step
	for _, call := range calls {
		switch {
		case pause.asks(call.Id):
			request := callItem(approvalRequestItem, o.record.ID, call)
			request.Extras.Warning = pause.Warnings[call.Id]
			o.close(o.open(request))
		case call.Status() == chat.CallDelegated && !o.paused:
			placed := o.openCall(callItem(functionCallItem, o.record.ID, call), "response.function_call_arguments")
			placed.Status = completed
			o.close(placed)
		}
	}
}

// openCall adds a call's item, and then its arguments in one piece. They are only saved once they are whole.
func (o *output) openCall(i *item, eventPrefix string) *placedItem {
	arguments := i.Arguments
	i.Status, i.Arguments = inProgress, new("")
	placed := o.open(i)
	i.Arguments = arguments
	o.events.add(eventPrefix+".delta", placed.event(event{Delta: arguments}))
	o.events.add(eventPrefix+".done", placed.event(event{Name: i.Name, Arguments: arguments}))
	return placed
}

// addPicture takes a picture in base64.
func (o *output) addPicture(data string) {
	placed := o.open(&item{Type: pictureItem, Status: inProgress, Result: new("")})
	placed.Status, placed.Result = completed, &data
	o.events.add("response.image_generation_call.completed", placed.event(event{}))
	o.close(placed)
}
