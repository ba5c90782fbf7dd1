package chat

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"github.com/chatkeep/chatkeep/app/problem"
)

// UploadResult stores the files of a started call's result, ahead of the transaction that names them.
func (s *Store) UploadResult(call *ToolCall, files []*filesystem.File) error {
	if len(files) == 0 {
		return nil
	}
	return problem.Wrap(s.writeFiles(call.Record, files), "store the result's files")
}

// DiscardResult deletes what UploadResult has stored for a call that was deleted meanwhile.
func (s *Store) DiscardResult(call *ToolCall) error { return s.deleteFilesOf(call.Record, allFiles) }

// MediaTypeOf goes by a file's first bytes, since a provider refuses an image whose declared type is wrong.
func MediaTypeOf(data []byte) string { return http.DetectContentType(data) }

// ToolCallFiles describes the files of a call's result.
func (s *Store) ToolCallFiles(call *ToolCall) []Attachment {
	described := call.Details().Files
	var attachments []Attachment
	for i, name := range call.Files() {
		var file CallFile
		if i < len(described) { // an imported call has no details
			file = described[i]
		}
		kind := OtherFile
		if slices.Contains(imageTypes, file.MediaType) {
			kind = ImageFile
		}
		attachments = append(attachments, Attachment{
			Name: cmp.Or(file.Name, name), Kind: kind, MediaType: file.MediaType,
			Key: call.BaseFilesPath() + "/" + name, Size: file.Size,
		})
	}
	return attachments
}

// purgeCallFiles deletes the files of deleted calls, which a trigger lists.
func (s *Store) purgeCallFiles() error {
	var ids []string
	if err := s.app.DB().Select("call").From("call_file_purges").Column(&ids); err != nil {
		return err
	}
	for _, id := range ids {
		call, err := s.NewToolCall()
		if err != nil {
			return err
		}
		call.Id = id
		if err := s.DiscardResult(call); err != nil {
			return fmt.Errorf("tool call %s: %w", id, err)
		}
		if _, err := s.app.DB().Delete("call_file_purges", dbx.HashExp{"call": id}).Execute(); err != nil {
			return fmt.Errorf("tool call %s: %w", id, err)
		}
	}
	return nil
}
