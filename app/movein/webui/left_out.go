package webui

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// The kinds of things that a move does not keep. The report uses these words.
const (
	apiKeys          = "API keys"
	groupPermissions = "what groups were permitted besides models, prompts and knowledge"
	rightsToEdit     = "rights to edit someone else's model, prompt or knowledge"
	formFields       = "the types, choices and defaults of a prompt's blanks"
	shareLinks       = "links to shared chats"
	internalChats    = "chats that Open WebUI held with itself, for subagents and notes"
	folderSettings   = "the system prompts and files of folders"
	emptyFolders     = "folders with no chat of their own"
)

// leftOutTables names what each table that is not moved holds.
var leftOutTables = map[string]string{
	"api_key":         apiKeys,
	"app":             "apps",
	"automation":      "automations",
	"calendar_event":  "calendar events",
	"channel":         "channels",
	"channel_webhook": "webhooks of channels",
	"document":        "documents from before knowledge bases",
	"feedback":        "ratings and evaluations",
	"function":        "functions",
	"memory":          "memories",
	"message":         "messages in channels",
	"note":            "notes",
	"shared_chat":     shareLinks,
	"skill":           "skills",
	"tool":            "tools",
}

// otherTables are read, or only repeat or describe what other tables hold.
var otherTables = strings.Fields(`
	access_grant auth chat config file folder group group_member knowledge knowledge_file model prompt user
	alembic_version migratehistory config_old chat_file chat_message chatidtag tag knowledge_directory oauth_session
	automation_run calendar calendar_event_attendee channel_file channel_member message_reaction pinned_note
	function_history model_history prompt_history skill_history tool_history`)

func (t *Team) leaveOutIf(condition bool, kind string) {
	if condition {
		t.LeftOut[kind]++
	}
}

// countLeftOut also names the tables that it does not know, which a later version may add.
func (s *Source) countLeftOut(ctx context.Context, team *Team) error {
	for table := range s.columns {
		if slices.Contains(otherTables, table) || strings.HasPrefix(table, "sqlite_") {
			continue
		}
		kind, known := leftOutTables[table]
		if !known {
			kind = fmt.Sprintf("rows of the unknown table %.60q", table)
		}
		count, err := s.count(ctx, table)
		if err != nil {
			return err
		}
		if count > 0 {
			team.LeftOut[kind] += count
		}
	}
	return s.countFolders(ctx, team)
}

func (s *Source) countFolders(ctx context.Context, team *Team) error {
	inUse := map[string]bool{}
	err := s.query(ctx, s.selection("chat", "folder_id", maxSmallColumnBytes), nil, func(r row) error {
		inUse[r.text("folder_id")] = true
		return nil
	})
	if err != nil {
		return err
	}
	return s.each(ctx, "folder", "id data", func(r row) {
		data := r.json("data")
		team.leaveOutIf(holdsSomething(data.Get("system_prompt")) || holdsSomething(data.Get("files")), folderSettings)
		team.leaveOutIf(!inUse[r.text("id")], emptyFolders)
	})
}
