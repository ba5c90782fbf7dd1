package importer

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pocketbase/pocketbase/tools/filesystem"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/records"
)

// These bound what a message remembers of its files.
const (
	maxMissingNames = 100
	maxNameLength   = 200
)

// attachments are one message's.
type attachments struct {
	kept    []*filesystem.File
	missing []string
}

// noteIn records in a message's data which files are missing, and what the others were called,
// since PocketBase stores them under names of its own.
func (a attachments) noteIn(message *chat.Message) {
	if len(a.kept)+len(a.missing) == 0 {
		return
	}
	data := records.Fields{}
	var names []string
	for _, file := range a.kept {
		name := clip(file.OriginalName, maxNameLength)
		if path.Ext(name) == "" {
			name += path.Ext(file.Name) // which PocketBase took from the content
		}
		names = append(names, name)
	}
	if names != nil {
		data["fileNames"] = names
	}
	var lost []records.Fields
	for _, name := range a.missing {
		lost = append(lost, records.Fields{"name": name})
	}
	if lost != nil {
		data["attachments"] = lost
	} else if earlier := gjson.Get(message.Data(), "attachments"); earlier.IsArray() {
		data["attachments"] = earlier.Value()
	}
	message.SetData(data)
	if names == nil && strings.TrimSpace(message.Content()) == "" { // a model takes no empty message
		message.SetContent("[Not imported: " + strings.Join(a.missing, ", ") + "]")
	}
}

// loadAttachments unpacks a batch's files, by message key, so that no transaction waits for that.
func (r *run) loadAttachments(c format.Chat, batch []format.Message) (map[string]attachments, error) {
	byKey := map[string]attachments{}
	for _, m := range batch {
		var a attachments
		for _, file := range m.Files {
			loaded, err := r.load(file, len(a.kept))
			if errors.Is(err, errUnpacksTooFar) {
				return nil, err
			}
			if err != nil {
				r.report.warn("%.200q in the chat %.200q: %v", file.Name, c.Title, err)
			}
			if loaded != nil {
				a.kept = append(a.kept, loaded)
			} else if len(a.missing) < maxMissingNames {
				a.missing = append(a.missing, clip(file.Name, maxNameLength))
			}
		}
		byKey[m.Key] = a
	}
	return byKey, nil
}

// load returns nil for a file that the export does not hold.
func (r *run) load(file format.File, kept int) (*filesystem.File, error) {
	switch {
	case file.Open == nil:
		return nil, nil
	case kept == chat.MaxFiles:
		return nil, fmt.Errorf("a message can have at most %d files", chat.MaxFiles)
	case file.Size > chat.MaxFileBytes:
		return nil, fmt.Errorf("it is larger than %d MB", chat.MaxFileBytes>>20)
	}
	if err := r.archive.spend(file.Size); err != nil {
		return nil, err
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w)", err)
	}
	return filesystem.NewFileFromBytes(data, path.Base(file.Name))
}
