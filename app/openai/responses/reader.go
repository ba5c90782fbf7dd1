package responses

import (
	"context"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"io"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/openai"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/reply"
)

// A Reader reads one response for one actor.
type Reader struct {
	*Service
	actor  access.Actor
	record *record
	task   *chat.Task // as it was when the reader was opened
}

// ID is the response's.
func (r *Reader) ID() string { return idPrefix + r.record.ID }

// Now returns the response as far as it has come.
func (r *Reader) Now(ctx context.Context) (*Response, error) { return r.read(ctx, nil, false) }

// Wait returns the response once it has ended. If it has failed, the error says why.
func (r *Reader) Wait(ctx context.Context) (*Response, error) {
	response, err := r.read(ctx, nil, true)
	if err == nil && response.Error != nil {
		return nil, response.Error
	}
	return response, err
}

// AwaitOutput waits a moment, so that a reply which is refused at once can be answered with an HTTP error.
func (r *Reader) AwaitOutput(ctx context.Context) error {
	if r.record.Round > 0 || r.record.request.Background {
		return nil
	}
	err := r.calls.AwaitOutput(ctx, r.actor, r.record.Task)
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		return reworded(*failure)
	}
	return err
}

// Stream sends the response's events from the one with the number first. It returns nil only after the last.
func (r *Reader) Stream(ctx context.Context, first int, sink Sink) error {
	_, err := r.stream(ctx, first, sink)
	return err
}

func (r *Reader) stream(ctx context.Context, first int, sink Sink) (*Response, error) {
	stream := &events{sink: sink, first: first, keptAlive: time.Now()}
	response, err := r.read(ctx, stream, true)
	if err != nil {
		return nil, err
	}
	return response, stream.end(response)
}

// read follows the task, to the response's end if it is to wait, and adds all but the last events to stream.
func (r *Reader) read(ctx context.Context, stream *events, wait bool) (*Response, error) {
	response, err := r.newResponse()
	if err != nil {
		return nil, err
	}
	stream.begin(*response)
	out := newOutput(r.record, stream)

	viewer := reply.Viewer{Show: func(state *reply.State) (enough bool, err error) {
		ended, err := r.update(response, out, state)
		return ended || !wait, errors.Join(err, stream.flush())
	}}
	if stream != nil {
		viewer.KeepAlive = stream.sink.KeepAlive
	}
	err = r.replies.View(ctx, r.actor, r.record.Task, viewer)
	if errors.Is(err, problem.ErrNotFound) && stream != nil {
		response.Status, response.Error = failed, notFound(response.ID)
		response.Error.Message = "This response was deleted before it had ended."
		out.closeReasoning(incomplete)
		out.closeMessage(incomplete, nil)
	} else if err != nil {
		return nil, err
	}
	out.showOpenText()
	response.Output = out.items
	return response, nil
}

// update brings a response and its output up to a state of the task.
func (r *Reader) update(response *Response, out *output, state *reply.State) (ended bool, err error) {
	if state.Reloaded && len(state.Calls) > 0 && !r.record.pause.isSet() {
		if err := r.findPause(state); err != nil {
			return false, err
		}
	}
	out.advance(state)
	switch {
	case out.paused:
		response.endAtPause(r.record)
		return true, nil
	case state.Task.IsUnfinished():
		if state.Reloaded {
			response.setProgress(state.Task)
		}
		return false, nil
	}
	response.endWithTask(r.record, state)
	out.finish(state, response.Status)
	return true, r.addPictures(out, state.Message)
}

// findPause ends the response if all that its task has left to do is to wait for a decision. It reads the
// record after the state's calls were read, so a call that was asked about is never taken for one that was not.
func (r *Reader) findPause(state *reply.State) error {
	if onlyWaits(state.Calls) {
		if err := r.writes.Transact(r.app, r.actor.ID, r.pauseIfWaiting); err != nil {
			return err
		}
	}
	now, err := findRecord(r.app, r.record.ID)
	if err != nil {
		return err
	}
	r.record.pause = now.pause
	return nil
}

func (r *Reader) pauseIfWaiting(tx core.App) error {
	chats := r.chats.In(tx)
	open, err := chats.OpenCalls(r.record.Task)
	if err != nil || !onlyWaits(open) {
		return err
	}
	task, err := chats.Task(access.Server, r.record.Task)
	if err != nil {
		return err
	}
	p := pause{Response: r.record.ID, Step: open[0].Step(), Warnings: map[string]string{}, At: time.Now().Unix()}
	for _, call := range open {
		p.Warnings[call.Id] = call.Warning()
	}
	_ = json.Unmarshal([]byte(task.Usage()), &p.Usage) // an empty value leaves the count to the next response
	return r.record.savePause(tx, p)
}

// onlyWaits reports whether some calls are pending, and all others have ended.
func onlyWaits(calls []*chat.ToolCall) (waits bool) {
	for _, call := range calls {
		if call.IsOpen() && call.Status() != chat.CallPending {
			return false
		}
		waits = waits || call.IsOpen()
	}
	return waits
}

func (r *Reader) addPictures(out *output, message *chat.Message) error {
	if message == nil {
		return nil
	}
	pictures, err := r.chats.Attachments(message)
	if err != nil {
		return err
	}
	for _, picture := range pictures {
		if picture.Kind != chat.ImageFile {
			continue
		}
		data, err := r.base64Of(picture)
		if err != nil {
			return err
		}
		out.addPicture(data)
	}
	return nil
}

func (s *Service) base64Of(file chat.Attachment) (string, error) {
	stored, err := s.chats.OpenAttachment(file.Key)
	if err != nil {
		return "", err
	}
	defer stored.Close()
	data, err := io.ReadAll(stored)
	return base64.StdEncoding.EncodeToString(data), problem.Wrap(err, "read the file %s", file.Key)
}
