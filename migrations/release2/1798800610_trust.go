package release2

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

// chat_policy has one row: the settings with which the server last started.
const chatPolicyTable = `
	CREATE TABLE chat_policy (
		adminsReadChats BOOLEAN NOT NULL,
		retention       INTEGER NOT NULL, -- in nanoseconds
		retentionSince  TEXT NOT NULL     -- when it was switched on, or last shortened
	);
	INSERT INTO chat_policy VALUES (TRUE, 0, '');

	CREATE INDEX idx_audit_reads ON audit (actor, target, action, created);`

func init() {
	migrations.Register(func(app core.App) error {
		if _, err := app.DB().NewQuery(chatPolicyTable).Execute(); err != nil {
			return fmt.Errorf("create chat_policy: %w", err)
		}
		for _, added := range []struct {
			collection string
			field      core.Field
		}{
			{"users", &core.TextField{Name: "membersChats", Max: 20, Hidden: true}},
			// An imported chat's created is that of the app that it came from.
			{"sessions", &core.AutodateField{Name: "arrivedAt", OnCreate: true, Hidden: true}},
			{"visitors", &core.DateField{Name: "lastVisit"}},
		} {
			c, err := app.FindCollectionByNameOrId(added.collection)
			if err != nil {
				return fmt.Errorf("find %s: %w", added.collection, err)
			}
			c.Fields.Add(added.field)
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}
		_, err := app.DB().NewQuery(`UPDATE visitors SET lastVisit = strftime('%Y-%m-%d %H:%M:%fZ')`).Execute()
		if err != nil {
			return fmt.Errorf("date the visitors: %w", err)
		}

		if err := closeMembersChats(app, "sessions", ""); err != nil {
			return err
		}
		for _, name := range []string{"messages", "tasks", "tool_calls", "feedback"} {
			if err := closeMembersChats(app, name, "@collection.sessions:chat."); err != nil {
				return err
			}
		}
		return nil
	}, nil)
}

// closeMembersChats narrows a collection's rules, whatever an operator has made of them, for
// the admins to whom members' chats are closed. chat is the path to the fields of a record's chat.
func closeMembersChats(app core.App, name, chat string) error {
	c, err := app.FindCollectionByNameOrId(name)
	if err != nil {
		return fmt.Errorf("find %s: %w", name, err)
	}
	condition := fmt.Sprintf(`@request.auth.membersChats != "closed" || `+
		`(@request.auth.role != "admin" && @request.auth.role != "owner") || `+
		`%[1]sowner ?= @request.auth.id || %[1]sowner ?= "" || (%[1]skey ?!= "" && %[1]sexternalUser ?!= "")`, chat)
	narrowRules(condition, &c.ListRule, &c.ViewRule, &c.UpdateRule, &c.DeleteRule)
	if err := app.Save(c); err != nil {
		return fmt.Errorf("save the rules of %s: %w", name, err)
	}
	return nil
}
