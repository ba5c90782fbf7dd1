package importer

import (
	"errors"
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
	// ofCalls has an entry for each of its tool calls.
	ofCalls []attachments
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
// Those of the batch before can no longer be read.
func (r *run) loadAttachments(c format.Chat, batch []format.Message) (map[string]attachments, error) {
	r.unpacked.remove()
	byKey := map[string]attachments{}
	for _, m := range batch {
		a, err := r.loadAll(c, m.Files, messageFiles)
		if err != nil {
			return nil, err
		}
		for _, call := range m.Calls {
			result, err := r.loadAll(c, call.Files, resultFiles)
			if err != nil {
				return nil, err
			}
			a.ofCalls = append(a.ofCalls, result)
		}
		byKey[m.Key] = a
	}
	return byKey, nil
}

func (r *run) loadAll(c format.Chat, files []format.File, limits fileLimits) (a attachments, err error) {
	for _, file := range files {
		loaded, err := r.load(file, limits, len(a.kept))
		if _, unusable := errors.AsType[readError](err); unusable {
			r.report.warn("%.200q in the chat %.200q: %v", file.Name, c.Title, err)
		} else if err != nil {
			return a, err
		}
		if loaded != nil {
			a.kept = append(a.kept, loaded)
		} else if len(a.missing) < maxMissingNames {
			a.missing = append(a.missing, clip(file.Name, maxNameLength))
		}
	}
	return a, nil
}
