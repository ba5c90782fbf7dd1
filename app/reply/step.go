package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/journal"
	"github.com/chatkeep/chatkeep/app/model"
)

// runSteps calls the model, and the tools that it asks for, until it asks for none or for its caller's.
func (t *task) runSteps(client *agent.Client) error {
	for {
		delegated, err := t.hasDelegated()
		if err != nil {
			return err
		}
		if delegated {
			t.finishReason = model.FinishToolCalls
			return nil
		}
		if t.opening.ownSteps > 0 && t.steers.Load() > 0 {
			t.finishReason = finishSteered
			return nil
		}
		if t.opening.ownSteps >= max(client.MaxSteps, 1) {
			break
		}
		if err := t.offerTools(client); err != nil {
			return err
		}
		result, err := t.askModel(client)
		if err != nil {
			return err
		}
		t.keepToChoice(&result)
		if len(result.ToolCalls) == 0 {
			t.explainFinish(result)
			return nil
		}
		state, err := t.saveStep(result)
		if err != nil {
			return err
		}
		if err := t.runCalls(state); err != nil {
			return err
		}
		if err := t.checkAccess(); err != nil {
			return err
		}
	}
	const detail = "This reply has reached its agent's limit on steps, which is %d. Continue it to go on."
	t.finishReason = finishMaxSteps
	t.note(finishMaxSteps, fmt.Sprintf(detail, t.opening.ownSteps))
	return nil
}

// askModel is the part of a step that holds a place at the provider, and memory for its request.
func (t *task) askModel(client *agent.Client) (model.Result, error) {
	// Whether a structured reply had any text is not known, since that was never saved.
	isCutOff := t.wroteText || t.resumed && client.IsStructured()
	if client.Continuation == agent.ContinueOff && isCutOff && !t.isRejoining() {
		return model.Result{}, interruption("The server restarted during this reply.")
	}
	var memory reservation
	defer memory.release()
	slot := client.NewSlot()
	defer slot.Release()

	for {
		conversation, err := t.prepare(client, slot, &memory)
		if err != nil {
			return model.Result{}, err
		}
		if t.resumed && !t.isRejoining() {
			t.runner.counters.update(func(s *Stats) { s.ResumedAfterRestart++ })
		}
		t.resumed = false
		t.setNotice("")
		result, err := t.generate(conversation)
		if errors.Is(err, errRebuild) {
			slot.Release()
			memory.release()
			continue
		}
		if memory.bytes == 0 {
			t.kept = conversation
		}
		return result, err
	}
}

// prepare returns the conversation to send, once the provider and the server have room for it.
// A large one waits for memory outside the provider's queue, so as not to hold up small ones.
func (t *task) prepare(client *agent.Client, slot *agent.Slot, memory *reservation) (*conversation, error) {
	if err := t.acquireSlot(slot); err != nil {
		return nil, err
	}
	conversation, err := t.smallConversation(client)
	if !errors.Is(err, errOverAllowance) {
		return conversation, err
	}

	slot.Release()
	*memory, err = t.runner.memory.reserve(t.ctx, t.owner(), t.setNotice)
	if err != nil {
		return nil, err
	}
	conversation, err = t.buildConversation(client, maxRequestBytes)
	if err != nil {
		return nil, err
	}
	memory.keep(conversation.size().textBytes)
	return conversation, t.acquireSlot(slot)
}

// smallConversation goes on from the last step's if it can, which keeps what that has learned from refusals.
func (t *task) smallConversation(client *agent.Client) (*conversation, error) {
	kept := t.kept
	t.kept = nil
	if kept == nil {
		return t.buildConversation(client, smallRequestBytes)
	}
	return kept, t.addOwnSteps(kept, smallRequestBytes)
}

// saveStep stores the step that the model has finished, with its calls, and begins the next.
func (t *task) saveStep(result model.Result) (runState, error) {
	reply := t.log.Written()
	if t.opening.endsWithStep() { // or a part of the thought is in the continued message
		reply = t.moveThought(reply)
	}
	output := t.opening.outputIn(reply)
	output.Pictures = t.pictures
	output.Pieces = output.Pieces.With(journal.Piece{Kind: journal.StepPiece, Size: len(t.sources)})
	encodedOutput, outputErr := json.Marshal(output)
	verbatim, verbatimErr := json.Marshal(result.Verbatim)
	if err := errors.Join(outputErr, verbatimErr); err != nil {
		return runState{}, fmt.Errorf("encode the step: %w", err)
	}
	step := chat.Step{Number: t.opening.lastStep + 1, Verbatim: string(verbatim), Output: string(encodedOutput)}
	plans, err := t.planCalls(result.ToolCalls)
	if err != nil {
		return runState{}, err
	}

	state, err := t.editRun(func(run *chat.Run) error {
		calls, err := newCalls(run, plans, utf8.RuneCountInString(reply.Text))
		if err != nil {
			return err
		}
		run.Task.SetAttempts(t.attempts)
		run.Task.SetUsage(t.usage)
		run.Task.SetLeftOut(t.omissions())
		return errors.Join(run.AddStep(step, calls), t.meter.SaveEnd(run.App()))
	})
	if err != nil {
		return state, err
	}

	t.endPoolCall()
	t.opening.addStep(output)
	t.pictures, t.finishReason, t.wroteText, t.savedUsage = nil, "", false, t.usage
	t.mu.Lock()
	t.log = t.log.Next(t.opening.Reply)
	t.mu.Unlock()
	t.runner.watchers.notify(t.id)
	return state, nil
}
