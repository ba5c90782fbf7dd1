package format

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/plaintext"
)

// maxIndexBytes bounds the side files that describe an archive's other files.
const maxIndexBytes = 32 << 20

var fileID = regexp.MustCompile(`file[-_][A-Za-z0-9]+`)

// Assets are the files that come with the chats.
type Assets struct {
	// folder is that of the JSON being read.
	folder string
	byPath map[string]File
	// projectNames are Claude's, by id. They are read only if a chat needs one.
	projectNames func() map[string]string
	// The rest is ChatGPT's, which stores a file under its id.
	stored    map[string]File
	names     map[string]string
	generated map[string][]generated // by chat
	used      map[string]bool
}

// NewAssets indexes an archive's entries, which are named by their paths.
func NewAssets(entries []File) *Assets {
	a := &Assets{
		byPath: map[string]File{}, stored: map[string]File{}, names: map[string]string{},
		generated: map[string][]generated{}, used: map[string]bool{},
		projectNames: sync.OnceValue(func() map[string]string { return readProjectNames(entries) }),
	}
	for _, entry := range entries {
		a.byPath[entry.Name] = entry
		switch name := path.Base(entry.Name); {
		case name == "conversation_asset_file_names.json":
			for stored, original := range ReadIndex(entry).ForEach {
				id := fileID.FindString(stored.Str)
				a.names[id] = cmp.Or(a.names[id], path.Base(original.String()))
			}
		case name == "library_files.json":
			a.readLibrary(ReadIndex(entry))
		case strings.HasPrefix(name, "file"):
			a.stored[fileID.FindString(name)] = entry
		}
	}
	delete(a.stored, "")
	return a
}

// In returns the assets as a JSON file in that folder sees them.
func (a *Assets) In(folder string) *Assets {
	in := *a
	in.folder = folder
	return &in
}

// listed returns the files that a Chatkeep export lists.
func (a *Assets) listed(list []export.File) (files []File) {
	for _, file := range list {
		files = append(files, a.At(file.Path, cmp.Or(file.Name, "file")))
	}
	return files
}

// At returns the file at a path that is relative to the JSON.
func (a *Assets) At(relative, name string) File {
	file := a.byPath[path.Join(a.folder, relative)]
	file.Name = name
	return file
}

// ReadIndex reads a side file. One that is damaged reads as far as it goes.
func ReadIndex(entry File) gjson.Result {
	r, err := entry.Open()
	if err != nil {
		return gjson.Result{}
	}
	defer r.Close()
	var text strings.Builder
	_, _ = io.Copy(&text, plaintext.NewReader(io.LimitReader(r, maxIndexBytes)))
	return gjson.Parse(text.String())
}

// byID returns a ChatGPT file under the best name that is known for it.
func (a *Assets) byID(id, name string) File {
	file := a.stored[id]
	file.id, a.used[id] = id, true
	storedAs := strings.TrimSuffix(strings.TrimPrefix(path.Base("/"+file.Name), id+"-"), ".dat")
	file.Name = cmp.Or(name, a.names[id], strings.TrimPrefix(storedAs, "/"), "image")
	return file
}

// Unused counts ChatGPT's files that none of the chats read so far refers to.
func (a *Assets) Unused() (count int) {
	for id, file := range a.stored {
		// A Chatkeep export has its attachments in such a folder, under any names.
		if !a.used[id] && path.Base(path.Dir(path.Dir(file.Name))) != "files" {
			count++
		}
	}
	return count
}
