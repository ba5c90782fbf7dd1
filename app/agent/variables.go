package agent

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/chatkeep/chatkeep/app/access"
)

var variable = regexp.MustCompile(`\{\{ *(date|time|user_name|language) *\}\}`)

// Variables are the values that instructions can name, as in {{date}}.
// ui/src/chat/prompts/blanks.ts gives them the same form in saved prompts.
type Variables map[string]string

// VariablesAt returns the values for a user at a moment. The user is nil in a chat that has no owner.
func VariablesAt(now time.Time, user *access.User) Variables {
	var name, spoken string
	if user != nil {
		now = now.In(user.Location())
		name = strings.Join(strings.Fields(user.Name()), " ") // a name must not begin a paragraph of its own
		spoken = languageName(user.LanguageTag())
	}
	return Variables{
		"date":      now.Format(time.DateOnly),
		"time":      now.Format("15:04"),
		"user_name": cmp.Or(name, "the user"),
		"language":  cmp.Or(spoken, "the user's language"),
	}
}

// languageName gives "German" for de-CH, and "" for a tag that names no language.
func languageName(tag string) string {
	base, _, _ := language.Make(tag).Raw()
	if base == (language.Base{}) {
		return ""
	}
	return display.English.Languages().Name(base)
}

// HasVariables reports whether Fill would change a text.
func HasVariables(text string) bool { return variable.MatchString(text) }

// Fill replaces the variables in one pass, so a value that looks like one stays as it is.
func (v Variables) Fill(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string { return v[strings.Trim(match, "{ }")] })
}
