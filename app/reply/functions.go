package reply

import (
	"fmt"
	"slices"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/tool"
)

// Functions are the tools that a program runs itself. They are offered beside the
// agent's, and a step that calls one is the reply's last.

// offerFunctions adds the caller's functions to the toolbox. The agent's tools give way to them.
func (t *task) offerFunctions() {
	for _, function := range t.settings.Functions {
		function.Name = functionName(function.Name)
		t.tools.functions = append(t.tools.functions, function)
	}
	offer := &t.tools.offer
	room := tool.MaxOffered - len(t.tools.functions)
	var kept []tool.Offered
	for _, offered := range offer.Tools {
		if t.tools.functionIndex(offered.ModelName) < 0 && len(kept) < room {
			kept = append(kept, offered)
		}
	}
	if missing := len(offer.Tools) - len(kept); missing > 0 {
		const detail = "%d of the agent's tools were left out, since the request's own took their names or places."
		t.note(toolsUnavailable, fmt.Sprintf(detail, missing))
	}
	offer.Tools = kept
}

// functionIndex finds a function by the name that the model sees, or returns -1.
func (b toolbox) functionIndex(name string) int {
	return slices.IndexFunc(b.functions, func(f model.Tool) bool { return f.Name == name })
}

// functionName is the name under which a model sees a caller's function.
func functionName(name string) string {
	if name == "" {
		return ""
	}
	return tool.ModelName("", name)
}

// planFunctionCall reports false for a call of anything but the caller's functions. Arguments are
// checked only against a strict schema, which not every provider holds its model to.
func (t *task) planFunctionCall(request model.ToolCall) (plan plannedCall, isFunction bool) {
	i := t.tools.functionIndex(request.Name)
	if i < 0 || request.TooLong || t.settings.Choices.ToolChoice == model.ToolsNone {
		return plan, false
	}
	function := t.settings.Functions[i]
	plan = plannedCall{
		Name: function.Name, Arguments: []byte(request.Arguments),
		providerID: request.ID, isFunction: true,
	}
	if function.Strict {
		plan.refusal = tool.CheckArguments(function.Schema, plan.Arguments)
	}
	return plan, true
}

// keepToChoice holds an answer to the caller's choice of tools, or says that the model has not kept to it.
func (t *task) keepToChoice(result *model.Result) {
	choices := t.settings.Choices
	if choices.OneCall && len(result.ToolCalls) > 1 {
		result.ToolCalls = result.ToolCalls[:1]
		t.note(choiceIgnored, "The model asked for several tool calls at once, and only the first was kept.")
	}
	isAsked := func(call model.ToolCall) bool {
		return choices.ForcedTool == "" || call.Name == functionName(choices.ForcedTool)
	}
	if choices.ToolChoice == model.ToolsRequired && !slices.ContainsFunc(result.ToolCalls, isAsked) {
		t.note(choiceIgnored, "The model did not call the tool that the request demands.")
	}
}

// hasDelegated reports whether the reply has called one of its caller's functions.
func (t *task) hasDelegated() (bool, error) {
	if len(t.settings.Functions) == 0 || t.opening.ownSteps == 0 {
		return false, nil
	}
	calls, err := t.runner.chats.DelegatedCalls(t.id)
	return len(calls) > 0, err
}

// functionResults are the tool messages that follow a reply, by the id of the call that each answers.
type functionResults map[string]*chat.Message

// addTo gives the delegated calls among a reply's steps their results.
func (results functionResults) addTo(chats *chat.Store, steps []*step) error {
	for _, step := range steps {
		for _, call := range step.calls {
			message := results[call.callerID]
			if call.callerID == "" || message == nil {
				continue
			}
			files, err := chats.Attachments(message)
			if err != nil {
				return err
			}
			call.Result = model.ToolResult{Text: message.Content(), Images: imagesAmong(files)}
		}
	}
	return nil
}

func imagesAmong(files []chat.Attachment) (images []model.Image) {
	for _, file := range files {
		if file.Kind == chat.ImageFile {
			images = append(images, model.Image{MediaType: file.MediaType, Key: file.Key, Size: file.Size})
		}
	}
	return images
}
