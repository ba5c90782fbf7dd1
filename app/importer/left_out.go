package importer

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/chatkeep/chatkeep/app/importer/format"
)

const (
	// maxKinds bounds the report, since a file can make up kinds of content.
	maxKinds      = 200
	otherKinds    = "content of further kinds"
	maxFilesNamed = 30
)

// indexFiles only describe an export's other files, so nothing is lost with them.
var indexFiles = []string{"export_manifest.json", "conversation_asset_file_names.json", "library_files.json"}

// leftOut adds up, over all chats, what an export holds and an import does not keep.
type leftOut struct {
	kinds map[string]*tally
	// files are the JSON files that hold something other than chats.
	files []string
}

type tally struct {
	times, chats int
	firstChat    string
}

func (l *leftOut) addChat(c format.Chat) {
	if l.kinds == nil {
		l.kinds = map[string]*tally{}
	}
	for kind, times := range c.LeftOut {
		if l.kinds[kind] == nil && len(l.kinds) >= maxKinds {
			kind = otherKinds
		}
		if l.kinds[kind] == nil {
			l.kinds[kind] = &tally{firstChat: clip(c.Title, 100)}
		}
		l.kinds[kind].times += times
		l.kinds[kind].chats++
	}
}

func (l *leftOut) addFile(name string) {
	if !slices.Contains(indexFiles, path.Base(name)) {
		l.files = append(l.files, name)
	}
}

// warnings has a line for each kind.
func (l *leftOut) warnings(unusedFiles int) (lines []string) {
	for _, kind := range slices.Sorted(maps.Keys(l.kinds)) {
		lines = append(lines, fmt.Sprintf("%s (%s)", kind, l.kinds[kind]))
	}
	for _, name := range l.files[:min(len(l.files), maxFilesNamed)] {
		lines = append(lines, fmt.Sprintf("the file %.200q, which holds no chats of a known kind", name))
	}
	if more := len(l.files) - maxFilesNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("further files that hold no chats (%d)", more))
	}
	if unusedFiles > 0 {
		lines = append(lines, fmt.Sprintf("files that no imported message shows (%d)", unusedFiles))
	}
	return lines
}

func (t *tally) String() string {
	switch {
	case t.chats > 1:
		return fmt.Sprintf("%d, in %d chats", t.times, t.chats)
	case t.firstChat == "":
		return fmt.Sprintf("%d, in a chat without a title", t.times)
	default:
		return fmt.Sprintf("%d, in the chat %q", t.times, t.firstChat)
	}
}
