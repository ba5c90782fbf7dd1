package importer

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// This file gives an imported reply its sources and its tool calls.

// setSources lets a source lead only to the importer's own documents, and to files of this chat.
func (r *run) setSources(e *chat.Edit, reply *chat.Message, sources []chat.Source) error {
	if len(sources) == 0 {
		return nil
	}
	sources = slices.Clone(sources)
	for i := range sources {
		s := &sources[i]
		if s.Document != "" {
			s.Document = r.libraryIDs[s.Document]
		}
		var err error
		s.Message, s.File, err = citedFile(e, s.Message, s.File)
		if err != nil {
			return fmt.Errorf("find a cited file: %w", err)
		}
	}
	reply.SetSources(sources)
	return nil
}

// citedFile returns the id of a message and the stored name of its file, or nothing if either did not come.
func citedFile(e *chat.Edit, key, name string) (id, stored string, err error) {
	if key == "" {
		return "", "", nil
	}
	holder, err := e.Message(access.Server, importedID(e.Session.Id, key))
	if errors.Is(err, problem.ErrNotFound) {
		return "", "", nil
	}
	if err != nil {
		return "", "", err
	}
	for i, stored := range holder.Files() {
		if holder.FileTitle(i) == name {
			return holder.Id, stored, nil
		}
	}
	return "", "", nil
}

var callStatuses = []string{
	chat.CallPending, chat.CallApproved, chat.CallStarted, chat.CallDenied, chat.CallDone, chat.CallFailed,
	chat.CallDelegated,
}

// addToolCalls stores calls as a record of the past. The store ends those that were
// open, and nothing here says who approved one, so none can run or allow another.
func (r *run) addToolCalls(e *chat.Edit, reply *chat.Message, calls []format.Call, files []attachments) error {
	length := utf8.RuneCountInString(reply.Content())
	step, position, offset := 1, 0, 0
	for i, given := range calls {
		if given.Step > step {
			step, position = given.Step, 0
		}
		offset = min(max(offset, given.Offset), length)
		call, err := r.newToolCall(given, files[i].kept)
		if err != nil {
			return err
		}
		call.SetStep(step)
		call.SetPosition(position)
		call.SetOffset(offset)
		if err := e.AddToolCall(reply, call, files[i].kept); err != nil {
			return err
		}
		position++
	}
	return nil
}

func (r *run) newToolCall(given format.Call, files []*filesystem.File) (*chat.ToolCall, error) {
	call, err := r.chats.NewToolCall()
	if err != nil {
		return nil, err
	}
	call.SetServer(clip(given.Server, maxNameLength))
	call.SetName(clip(given.Name, maxNameLength))
	call.SetArguments(given.Arguments)
	call.SetStatus(chat.CallUnknown)
	if slices.Contains(callStatuses, given.Status) {
		call.SetStatus(given.Status)
	}
	call.SetResult(given.Result)
	call.SetFailure(given.Error)
	call.SetStartedAt(records.Date(given.StartedAt))
	call.SetCompletedAt(records.Date(given.CompletedAt))

	var details chat.CallDetails
	for _, file := range files {
		mediaType, err := mediaTypeOf(file)
		if err != nil {
			return nil, fmt.Errorf("read a file of a tool's result: %w", err)
		}
		name := clip(file.OriginalName, maxNameLength)
		details.Files = append(details.Files, chat.CallFile{Name: name, MediaType: mediaType, Size: int(file.Size)})
	}
	call.SetDetails(details)
	return call, nil
}

func mediaTypeOf(file *filesystem.File) (string, error) {
	content, err := file.Reader.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	start, err := io.ReadAll(io.LimitReader(content, 512)) // all that DetectContentType considers
	return http.DetectContentType(start), err
}
