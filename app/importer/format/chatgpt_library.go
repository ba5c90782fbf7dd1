package format

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	researchReport = "deep_research_report"
	// maxGenerated bounds the work for one chat, since each file is placed by a pass over it.
	maxGenerated = 2000
)

// generated is a picture or document that newer exports list only in the user's library.
type generated struct {
	id, kind, message string
	at                time.Time
}

func (a *Assets) readLibrary(library gjson.Result) {
	for _, value := range library.ForEach {
		item := value.Map()
		id, chat, kind := item["file_id"].Str, item["origination_thread_id"].Str, item["library_artifact_type"].Str
		a.names[id] = cmp.Or(item["file_name"].Str, a.names[id])
		made := item["image_gen_generation_id"].Str != "" || kind == "report" || kind == researchReport
		if made && len(a.generated[chat]) < maxGenerated {
			a.generated[chat] = append(
				a.generated[chat],
				generated{id, kind, item["origination_message_id"].Str, moment(item["created_at"])},
			)
		}
	}
}

// addGenerated gives a chat's library files to the replies that made them. Such a
// reply is often left out of the export, and the file then follows its prompt.
func (a *Assets) addGenerated(d *draft) {
	for _, made := range a.generated[d.Key] {
		file := a.byID(made.id, "")
		at := slices.IndexFunc(d.nodes, func(n node) bool { return n.Key == made.message })
		if at < 0 {
			at = lastTurnBy(d.nodes, made.at)
		}
		if at < 0 || file.Open == nil || d.hasFile(made.id) {
			continue
		}
		if made.kind == researchReport {
			file = reportFile(file)
		}
		if n := &d.nodes[at]; n.Role != user {
			n.Files = append(n.Files, file)
		} else {
			d.insert(
				node{Message{Key: made.id, Parent: n.Key, Role: assistant, SentAt: made.at, Files: []File{file}}, true},
			)
		}
	}
}

// lastTurnBy returns the newest turn at a time or, failing that, any turn.
func lastTurnBy(nodes []node, at time.Time) int {
	last := -1
	for i, n := range nodes {
		if !n.hidden && !n.SentAt.After(at) && (last < 0 || !n.SentAt.Before(nodes[last].SentAt)) {
			last = i
		}
	}
	if last < 0 {
		return slices.IndexFunc(nodes, func(n node) bool { return !n.hidden })
	}
	return last
}

func (d *draft) hasFile(id string) bool {
	return slices.ContainsFunc(d.nodes, func(n node) bool {
		return slices.ContainsFunc(n.Files, func(f File) bool { return f.id == id })
	})
}

// insert puts a node between its parent and whatever followed that.
func (d *draft) insert(n node) {
	for i := range d.nodes {
		if d.nodes[i].Parent == n.Parent {
			d.nodes[i].Parent = n.Key
		}
	}
	if d.Head == n.Parent {
		d.Head = n.Key
	}
	d.add(n)
}

// reportFile turns the saved state of a deep research into the report that it holds.
func reportFile(state File) File {
	report := state
	report.Name = cmp.Or(strings.TrimSuffix(state.Name, path.Ext(state.Name)), "report") + ".md"
	report.Open = func() (io.ReadCloser, error) {
		var m Message
		if !m.readChatGPTReport(ReadIndex(state).Get("widget_state")) {
			return nil, errors.New("the research has no report")
		}
		return io.NopCloser(strings.NewReader(m.withSourceList())), nil
	}
	return report
}
