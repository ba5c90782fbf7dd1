package webui

import (
	"cmp"
	"context"
	"regexp"
	"strings"
)

// Prompt is a text that is saved under a command.
type Prompt struct {
	// ID is its command, which is unique, and stays the same when the schema is upgraded.
	ID, Author, Title, Content string
	// SharedWith does not name its author.
	SharedWith Audience
	Disabled   bool
}

func (s *Source) readPrompts(ctx context.Context, team *Team) error {
	return s.each(ctx, "prompt", "id command user_id name title content is_active access_control", func(r row) {
		team.Prompts = append(team.Prompts, Prompt{
			ID: strings.TrimPrefix(r.text("command"), "/"), Author: r.text("user_id"),
			Title: cmp.Or(r.text("name"), r.text("title")), Content: r.text("content"),
			SharedWith: s.sharedWith(team, "prompt", r), Disabled: r.isOff("is_active"),
		})
		team.leaveOutIf(formField.MatchString(r.text("content")), formFields)
	})
}

var (
	// variable matches {{name}}, and {{name | select:options=[…]}}, which also describes a form's field.
	variable  = regexp.MustCompile(`\{\{\s*([^{}|\n]*[^{}|\s])\s*(\|[^{}]*)?\}\}`)
	formField = regexp.MustCompile(`\{\{[^{}|]*\|[^{}]*\}\}`)

	chatkeepVariables = map[string]string{
		"CURRENT_DATE":     "{{date}}",
		"CURRENT_TIME":     "{{time}}",
		"CURRENT_DATETIME": "{{date}} {{time}}",
		"USER_NAME":        "{{user_name}}",
		"USER_LANGUAGE":    "{{language}}",
	}
)

// PromptText gives a prompt's variables Chatkeep's names. Any other becomes a blank to fill in.
func PromptText(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		name := variable.FindStringSubmatch(match)[1]
		return cmp.Or(chatkeepVariables[name], "{{"+name+"}}")
	})
}

// InstructionsText gives a system prompt's variables Chatkeep's names, and lists those that stay as text.
func InstructionsText(text string) (converted string, unknown []string) {
	converted = variable.ReplaceAllStringFunc(text, func(match string) string {
		own, known := chatkeepVariables[variable.FindStringSubmatch(match)[1]]
		if !known {
			unknown = append(unknown, match)
		}
		return cmp.Or(own, match)
	})
	return converted, unknown
}
