package importer

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/tools/router"

	"github.com/chatkeep/chatkeep/app/problem"
)

const (
	// maxSkipped ends an import, since each skipped chat is named.
	maxSkipped  = 50_000
	maxWarnings = 1000
)

var errTooManySkipped = refusal(
	"the import was given up after %d entries that are not chats that can be read",
	maxSkipped,
)

// Report says what an import did. Found is the sum of Imported, Updated,
// Unchanged and the number of Skipped.
type Report struct {
	// Apps names the programs that the chats came from.
	Apps []string `json:"apps"`
	// Workspace is the id of the one that holds the chats or, if several do, the first of them.
	Workspace string `json:"workspace"`
	Found     int    `json:"found"`
	// Imported chats are new, and Updated ones got new messages, attachments or their folder.
	Imported  int `json:"imported"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	// Messages and Files count those that were added.
	Messages int `json:"messages"`
	Files    int `json:"files"`
	// MissingFiles counts the attachments of added messages that were not kept.
	MissingFiles int `json:"missingFiles"`
	// Folders counts those that were made.
	Folders int `json:"folders"`
	// Documents counts those that were added to the libraries of workspaces and own agents.
	Documents int `json:"documents"`
	// Prompts and Agents count the saved prompts and the own agents that were added.
	Prompts int       `json:"prompts"`
	Agents  int       `json:"agents"`
	Skipped []Skipped `json:"skipped"`
	// Errors name the parts of the file that could not be read, with whatever chats they hold.
	Errors []string `json:"errors"`
	// Warnings name what was left out: single files and messages, and then each kind of content.
	Warnings []string `json:"warnings"`
	// Notes say what had to be assumed.
	Notes []string `json:"notes"`
}

// Skipped is a chat that was not imported.
type Skipped struct {
	Title string `json:"title"`
	ID    string `json:"id"`
	File  string `json:"file"`
	// Position counts from 1 in File.
	Position int    `json:"position"`
	Reason   string `json:"reason"`
}

// String is the report for a terminal. It quotes what came from the file.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Chats from %s: %d found, %d imported, %d updated, %d unchanged, %d skipped\n",
		strings.Join(r.Apps, " and "), r.Found, r.Imported, r.Updated, r.Unchanged, len(r.Skipped))
	fmt.Fprintf(&text, "Messages added: %d\nAttachments: %d added, %d missing\n", r.Messages, r.Files, r.MissingFiles)
	if r.Folders > 0 {
		fmt.Fprintf(&text, "Folders added: %d\n", r.Folders)
	}
	if r.Documents > 0 {
		fmt.Fprintf(&text, "Documents added: %d\n", r.Documents)
	}
	if r.Prompts+r.Agents > 0 {
		fmt.Fprintf(&text, "Prompts added: %d\nOwn agents added: %d\n", r.Prompts, r.Agents)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "Note: %s\n", note)
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(&text, "Skipped %q (id %q, entry %d of %q): %s\n", s.Title, s.ID, s.Position, s.File, s.Reason)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "Left out: %s\n", warning)
	}
	for _, fault := range r.Errors {
		fmt.Fprintf(&text, "Not read: %s\n", fault)
	}
	return text.String()
}

func (r *Report) warn(format string, args ...any) {
	if len(r.Warnings) < maxWarnings {
		r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
	}
}

func (r *Report) noteApp(app string) {
	if !slices.Contains(r.Apps, app) {
		r.Apps = append(r.Apps, app)
	}
}

func (r *Report) noteEncoding(file, assumed string) {
	if assumed != "" && len(r.Notes) < maxWarnings {
		r.Notes = append(r.Notes, fmt.Sprintf("%.300q is not UTF-8, and was read as %s", file, assumed))
	}
}

// refusal is a fault of the file as a whole.
func refusal(format string, args ...any) error { return problem.Invalid("file", format, args...) }

// IsRefusal reports whether a record was not saved because of its values. A hook says so as it would to a request.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*problem.InvalidError](err)
	_, invalid := errors.AsType[validation.Errors](err)
	answer, isAnswer := errors.AsType[*router.ApiError](err)
	return refused || invalid || isAnswer && answer.Status == http.StatusBadRequest
}

// clip cuts text to at most so many characters.
func clip(text string, length int) string { return fmt.Sprintf("%.*s", length, text) }
