package movein

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/chatkeep/chatkeep/app/importer"
)

// maxLines bounds each list of the report.
const maxLines = 1000

// Report says what a move did or, after a dry run, would do.
type Report struct {
	DryRun    bool  `json:"dryRun"`
	People    Count `json:"people"`
	Groups    Count `json:"groups"`
	Providers Count `json:"providers"`
	Agents    Count `json:"agents"`
	Prompts   Count `json:"prompts"`
	Documents Count `json:"documents"`
	Chats     Count `json:"chats"`
	// Memberships, Messages and Files count those that were added, also to groups and chats that were here.
	Memberships int `json:"memberships"`
	Messages    int `json:"messages"`
	Files       int `json:"files"`
	// MissingFiles counts the attachments of added messages of which only the name was kept.
	MissingFiles int `json:"missingFiles"`
	// Notes are what an owner should check or do.
	Notes []string `json:"notes"`
	// LeftOut names each kind of thing that was not moved, with a count, and then single things, with the cause.
	LeftOut []string `json:"leftOut"`

	kinds                        map[string]int
	surplusNotes, surplusLeftOut int
}

// Count sorts the things of one kind.
type Count struct {
	Added int `json:"added"`
	// Existing ones were here already.
	Existing int `json:"existing"`
	// Skipped ones are named in LeftOut.
	Skipped int `json:"skipped"`
}

type reportRow struct {
	field string
	Count
}

func newReport(dryRun bool, notes []string, kinds map[string]int) Report {
	return Report{DryRun: dryRun, Notes: append([]string{}, notes...), kinds: maps.Clone(kinds)}
}

func (r Report) rows() []reportRow {
	return []reportRow{
		{"people", r.People}, {"groups", r.Groups}, {"providers", r.Providers}, {"agents", r.Agents},
		{"prompts", r.Prompts}, {"documents", r.Documents}, {"chats", r.Chats},
	}
}

// AddsAnything reports whether the move changes this server.
func (r Report) AddsAnything() bool {
	isAdded := func(row reportRow) bool { return row.Added > 0 }
	return r.Memberships+r.Messages+r.Files > 0 || slices.ContainsFunc(r.rows(), isAdded)
}

// String is the report for a terminal. What came from the database is quoted in it.
func (r Report) String() string {
	var text strings.Builder
	added := "Added"
	if r.DryRun {
		added = "To add"
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\t%s\tAlready here\tLeft out\t\n", added)
	for _, row := range r.rows() {
		name := strings.ToUpper(row.field[:1]) + row.field[1:]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t\n", name, row.Added, row.Existing, row.Skipped)
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprintf(&text, "\n%s: messages %d, attachments %d, attachments by name only %d, members of groups %d\n",
		added, r.Messages, r.Files, r.MissingFiles, r.Memberships)
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "Note: %s\n", note)
	}
	for _, line := range r.LeftOut {
		fmt.Fprintf(&text, "Left out: %s\n", line)
	}
	return text.String()
}

func (r *Report) note(format string, args ...any) {
	if len(r.Notes) == maxLines {
		r.surplusNotes++
		return
	}
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// noteNames is a note on several people or things at once. It is left out if there are none.
func (r *Report) noteNames(note string, names []string) {
	if len(names) > 0 {
		r.note("%s: %s", note, quoteAll(names))
	}
}

func (r *Report) leaveOut(format string, args ...any) {
	if len(r.LeftOut) == maxLines {
		r.surplusLeftOut++
		return
	}
	r.LeftOut = append(r.LeftOut, fmt.Sprintf(format, args...))
}

// skip counts one thing as left out, and says why.
func (r *Report) skip(count *Count, kind, name string, reason any) {
	count.Skipped++
	r.leaveOut("the %s %.200q: %v", kind, name, reason)
}

// skipRefused is skip for an error that is the thing's own fault. It returns any other.
func (r *Report) skipRefused(count *Count, kind, name string, err error) error {
	if !importer.IsRefusal(err) {
		return fmt.Errorf("move the %s %.100q: %w", kind, name, err)
	}
	r.skip(count, kind, name, err)
	return nil
}

func (r *Report) leaveOutKind(kind string, times int) {
	if times > 0 {
		r.kinds[kind] += times
	}
}

// countEarlier counts something that an earlier move has brought. Its id is empty if it was deleted here.
func (r *Report) countEarlier(count *Count, plural, id string) {
	if id != "" {
		count.Existing++
		return
	}
	count.Skipped++
	r.leaveOutKind(plural+" that were moved in before, and deleted here", 1)
}

// finish takes in what the importer says of the chats, and puts the lists in their order.
func (r *Report) finish(chats importer.Report) {
	r.Chats.Added, r.Chats.Existing = chats.Imported, chats.Updated+chats.Unchanged
	r.Messages, r.Files, r.MissingFiles = chats.Messages, chats.Files, chats.MissingFiles
	for _, note := range chats.Notes {
		r.note("%s", note)
	}
	kinds := []string{}
	for _, kind := range slices.Sorted(maps.Keys(r.kinds)) {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind, r.kinds[kind]))
	}
	r.LeftOut = append(append(kinds, chats.Warnings...), r.LeftOut...)
	if r.surplusNotes > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("further notes do not fit in this report (%d)", r.surplusNotes))
	}
	if r.surplusLeftOut > 0 {
		r.LeftOut = append(r.LeftOut, fmt.Sprintf("more than fits in this report (%d)", r.surplusLeftOut))
	}
}

func quoteAll(names []string) string {
	quoted := make([]string, min(len(names), maxLines))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.200q", names[i])
	}
	if more := len(names) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}
