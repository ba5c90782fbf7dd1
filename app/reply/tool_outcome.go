package reply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/pocketbase/pocketbase/tools/inflector"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/tool"
)

// earlyBreak is how soon a read must break off to be sent once more, rather than keep the user waiting twice.
const earlyBreak = time.Second

// outcome is what came of sending a call.
type outcome struct {
	call   *chat.ToolCall
	result tool.Result
	err    error
}

// send runs beside the task's goroutine.
func (t *task) send(ctx context.Context, call *chat.ToolCall) outcome {
	executor, caller, request := t.runner.opts.Tools, t.tools.caller, requestOf(call)
	ended := outcome{call: call}
	ended.err = t.runner.catchPanic(t.id, func() (err error) {
		began := time.Now()
		ended.result, err = executor.Run(ctx, caller, request)
		if request.ReadOnly && errors.Is(err, tool.ErrUnknown) && time.Since(began) < earlyBreak {
			ended.result, err = executor.Run(ctx, caller, request)
		}
		return err
	})
	return ended
}

func (t *task) saveOutcome(ended outcome) (runState, error) {
	files, details := resultFiles(ended.result.Files)
	err := t.persist(t.ctx, func() error { return t.runner.chats.UploadResult(ended.call, files) })
	if err != nil {
		return runState{}, err
	}
	details.Sources = t.citeResult(ended.result.Sources)

	state, err := t.editRun(func(run *chat.Run) error {
		call := run.Call(ended.call.Id, chat.CallStarted)
		if call == nil {
			return problem.ErrNotFound
		}
		if ended.err != nil {
			t.endWithoutResult(run, call, ended.err)
			return nil //nolint:nilerr // the call's error is stored as its outcome
		}
		call.SetResult(ended.result.Text)
		call.SetFiles(files)
		call.SetDetails(details)
		if ended.result.IsError {
			call.End(chat.CallFailed, cmp.Or(ended.result.Text, "The tool reported an error."))
		} else {
			call.End(chat.CallDone, "")
		}
		return nil
	})
	if err != nil && len(files) > 0 {
		err = errors.Join(err, t.runner.chats.DiscardResult(ended.call))
	}
	return state, err
}

func (t *task) endWithoutResult(run *chat.Run, call *chat.ToolCall, err error) {
	shuttingDown := errors.Is(context.Cause(t.ctx), problem.ErrStopped)
	notSent := errors.Is(err, tool.ErrNotSent)
	switch {
	case shuttingDown && (notSent || call.ReadOnly()):
		call.SetStatus(chat.CallApproved) // the next process sends it
	case notSent:
		call.End(chat.CallFailed, asSentence(err)+" The call was not run.")
	default:
		abandon(run, call, asSentence(err))
	}
}

// abandon ends a started call that has no result. If it may have written,
// the approvals of that tool were given without knowing so, and no longer count.
func abandon(run *chat.Run, call *chat.ToolCall, cause string) {
	call.Abandon(cause)
	if call.Status() != chat.CallUnknown {
		return
	}
	for _, other := range run.Calls {
		isUnsent := other.Status() == chat.CallApproved || other.Status() == chat.CallPending
		if isUnsent && other.Tool() == call.Tool() {
			other.Ask(cmp.Or(other.Warning(), warningUncertain))
		}
	}
}

func resultFiles(returned []tool.File) (files []*filesystem.File, details chat.CallDetails) {
	for _, file := range returned {
		name := fmt.Sprintf("%.200s", cmp.Or(file.Name, "file"))
		stored, err := filesystem.NewFileFromBytes(file.Data, name)
		if err != nil { // it is empty
			continue
		}
		files = append(files, stored)
		details.Files = append(details.Files, chat.CallFile{
			Name: name, MediaType: chat.MediaTypeOf(file.Data), Size: len(file.Data),
		})
	}
	return files, details
}

func asSentence(err error) string {
	return inflector.Sentenize(strings.ToValidUTF8(fmt.Sprintf("%.2000s", err), "\uFFFD"))
}
