package reply

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

// A task that a program has asked for has settings of its own. Its request holds what the program sent and
// what the agent adds: nothing of the owner's workspace, and no filler between turns. Its text only grows.

// applySettings gives the client the task's settings, and the system messages of its branch.
func (t *task) applySettings(client *agent.Client) error {
	chats := t.runner.chats
	settings, err := chats.SettingsOf(t.record)
	if err != nil {
		return err
	}
	if settings != nil {
		t.settings = *settings
	}
	system, err := chats.SuppliedInstructions(t.record.Session(), t.record.Prompt())
	if err != nil {
		return err
	}
	instructions, err := t.fillVariables(client.Instructions) // what a program sends is passed on as it is
	if err != nil {
		return err
	}
	client.Instructions = joinStep(joinStep(instructions, t.settings.Instructions), strings.Join(system, "\n\n"))
	client.Choose(t.settings.Choices)
	if client.MaxTokens < t.settings.Choices.MaxTokens {
		detail := fmt.Sprintf("The limit on this reply's length is its agent's, %d tokens.", client.MaxTokens)
		t.note(maxTokensCapped, detail)
	}
	return nil
}

// usableWorkspace returns the id of a workspace if the task may use its documents, or else "".
func (t *task) usableWorkspace(id string) string {
	if t.record.HasSettings() {
		return ""
	}
	return id
}

func (t *task) workspaceInstructions() (string, error) {
	if t.record.HasSettings() {
		return "", nil
	}
	instructions, err := t.runner.chats.WorkspaceInstructions(t.session.Workspace)
	if err != nil {
		return "", err
	}
	return t.fillVariables(instructions)
}

// keepsHistory reports whether the task fails rather than leave out a turn or an image.
func (t *task) keepsHistory() bool { return t.record.HasSettings() && !t.settings.Truncate }

// user tells a program's end users apart for the provider, without naming them.
func (t *task) user() string {
	if t.settings.User == "" {
		return userOf(t.session)
	}
	return fmt.Sprintf("%s-%.8x", userOf(t.session), sha256.Sum256([]byte(t.settings.User)))
}

// noteRefusal marks a reply that fails for what its caller sent, and not for the provider's state.
func (t *task) noteRefusal(fault *model.Error) {
	blamesRequest := fault.Status == http.StatusBadRequest || fault.Status == http.StatusUnprocessableEntity
	if t.record.HasSettings() && fault.Fault == model.Refused && (blamesRequest || fault.Option != "") {
		t.finishReason = finishRequestRefused
		refusal := Omission{Reason: finishRequestRefused, Detail: fault.Message, Option: fault.Option}
		t.notes = addOmissions(t.notes, refusal)
	}
}

// IsOverflow reports whether a reply failed because its request does not fit the model's context.
func IsOverflow(message *chat.Message) bool { return message.FinishReason() == finishOverflow }

// IsOutOfSteps reports whether a reply ended at its agent's limit on steps.
func IsOutOfSteps(message *chat.Message) bool { return message.FinishReason() == finishMaxSteps }

// Refusal reports whether a reply failed for what its caller sent. option is the
// one to blame, if that is known, by its name in Chat Completions.
func Refusal(message *chat.Message) (option string, refused bool) {
	if message.FinishReason() == finishImagesRefused {
		return "messages", true
	}
	omissions := parseOmissions(message.LeftOut())
	i := slices.IndexFunc(omissions, func(o Omission) bool { return o.Reason == finishRequestRefused })
	if i < 0 {
		return "", false
	}
	return omissions[i].Option, true
}
