package release1

import (
	"fmt"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/migrations"
)

func init() {
	migrations.Register(func(app core.App) error {
		users, err := app.FindCollectionByNameOrId("users")
		if err != nil {
			return err
		}
		amendUsers(users)
		workspaces := workspacesCollection(users)
		providers := providersCollection()
		agents := agentsCollection(providers)

		for _, c := range []*core.Collection{
			users, workspaces, providers, agents, sessionsCollection(users, workspaces, agents),
			messagesCollection(), tasksCollection(), feedbackCollection(users),
		} {
			if err := app.Save(c); err != nil {
				return fmt.Errorf("save %s: %w", c.Name, err)
			}
		}

		// Deleted chats whose contents are still to be removed.
		_, err = app.DB().NewQuery(`CREATE TABLE purges (session TEXT PRIMARY KEY NOT NULL)`).Execute()
		if err != nil {
			return err
		}

		settings := app.Settings()
		settings.Meta.AppName = "Chatkeep"
		return app.Save(settings)
	}, nil)
}

func amendUsers(c *core.Collection) {
	c.Fields.RemoveByName("avatar")
	c.OAuth2.MappedFields.AvatarURL = ""
	c.Fields.Add(
		choice("role", "owner", "admin", "member"),
		text("externalId", 255),
		&core.JSONField{Name: "settings", MaxSize: 64 << 10},
	)
	c.AddIndex("idx_users_externalId", true, "externalId", "externalId != ''")
	// These mails would fail on the many servers that have no mail set up.
	c.AuthAlert.Enabled = false

	const self, manager = `id = @request.auth.id`, isOwner + ` || (` + isAdmin + ` && role = "member")`
	c.ListRule = rule(self + ` || ` + isAdmin)
	c.ViewRule = c.ListRule
	c.CreateRule = rule(isAdmin)
	c.UpdateRule = rule(self + ` || ` + manager)
	c.DeleteRule = rule(manager)
	c.ManageRule = rule(`id != @request.auth.id`, isOwner+` || (`+isAdmin+` && role != "admin" && role != "owner")`)
}

func workspacesCollection(users *core.Collection) *core.Collection {
	owner := belongsTo("owner", users)
	owner.Required = true
	c := newCollection("workspaces", requiredText("name", 200), text("instructions", 100_000), owner)
	c.AddIndex("idx_workspaces_owner", false, "owner", "")

	own := rule(`owner = @request.auth.id`)
	c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = own, own, rule(), own, own
	return c
}

func providersCollection() *core.Collection {
	c := newCollection("providers",
		requiredText("name", 200),
		choice("api", "openai", "anthropic"),
		choice("preset", "ollama", "llamacpp", "vllm", "openai", "anthropic", "openrouter", "gemini", "deepseek"),
		requiredText("url", 2000),
		&core.TextField{Name: "key", Max: 10_000, Hidden: true},
		&core.BoolField{Name: "hasKey"},
		&core.JSONField{Name: "headers", MaxSize: 64 << 10},
		choice("continue", "instruct", "prefill", "off"),
		count("concurrency"),
	)
	admins := rule(isAdmin)
	c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = admins, admins, admins, admins, admins
	return c
}

func agentsCollection(providers *core.Collection) *core.Collection {
	c := newCollection("agents",
		requiredText("slug", 200),
		requiredText("name", 200),
		relation("provider", providers),
		text("model", 500),
		text("instructions", 100_000),
		count("contextSize"),
		count("maxTokens"),
		&core.JSONField{Name: "options", MaxSize: 64 << 10},
		&core.BoolField{Name: "default"},
		&core.BoolField{Name: "guide"},
	)
	c.AddIndex("idx_agents_slug", true, "slug", "")

	admins := rule(isAdmin)
	c.ListRule = rule(`provider != "" || guide = true || ` + isAdmin)
	c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = c.ListRule, admins, admins, admins
	return c
}

func sessionsCollection(users, workspaces, agents *core.Collection) *core.Collection {
	c := newCollection("sessions",
		text("title", 1000),
		belongsTo("owner", users),
		relation("workspace", workspaces),
		relation("agent", agents),
		text("channel", 100),
		&core.BoolField{Name: "quick"},
		&core.BoolField{Name: "pinned"},
		&core.BoolField{Name: "archived"},
		choice("origin", "user", "automation", "config"),
		text("workflow", 500),
		link("head"),
		&core.BoolField{Name: "reported"},
		text("sessionKey", 1000),
		text("externalUser", 1000),
		count("messageCount"),
		count("userMessageCount"),
		text("preview", 500),
		&core.DateField{Name: "lastActivity"},
		text("summary", 20_000),
		&core.JSONField{Name: "insights"},
		&core.DateField{Name: "summaryAt"},
		&core.DateField{Name: "editedAt", Hidden: true},
		&core.BoolField{Name: "untitled", Hidden: true},
	)
	c.AddIndex("idx_sessions_owner", false, "owner, lastActivity", "")
	c.AddIndex("idx_sessions_workspace", false, "workspace, archived, quick, pinned, lastActivity", "")
	c.AddIndex("idx_sessions_agent", false, "agent, lastActivity", "")
	c.AddIndex("idx_sessions_activity", false, "lastActivity", "")
	c.AddIndex("idx_sessions_quick", false, "lastActivity, quick", "quick = TRUE")

	visible := rule(`owner = @request.auth.id || ` + isAdmin)
	c.ListRule, c.ViewRule, c.CreateRule, c.UpdateRule, c.DeleteRule = visible, visible, rule(), visible, visible
	return c
}

func messagesCollection() *core.Collection {
	const textLimit = 16 << 20
	role := choice("role", "user", "assistant", "tool", "summary", "system")
	role.Required = true
	c := newCollection("messages",
		requiredText("session", 15),
		link("parent"),
		role,
		text("content", textLimit),
		text("reasoning", textLimit),
		&core.FileField{Name: "files", MaxSelect: 10, MaxSize: 10 << 20, Protected: true},
		link("replaces"),
		choice("status", "completed", "failed", "cancelled", "interrupted"),
		text("error", 5000),
		text("finishReason", 200),
		&core.JSONField{Name: "resumedAt"},
		link("contextStart"),
		link("task"),
		link("agent"),
		text("model", 500),
		&core.JSONField{Name: "usage"},
		&core.JSONField{Name: "data", MaxSize: textLimit},
		text("eventId", 1000),
		text("clientId", 1000),
		&core.DateField{Name: "sentAt"},
	)
	c.AddIndex("idx_messages_tree", false, "session, parent", "")

	c.ListRule = rule(inLiveChat, isAdmin+` || (`+inOwnChat+` && role != "tool" && role != "system")`)
	c.ViewRule, c.CreateRule = c.ListRule, rule()
	return c
}

func tasksCollection() *core.Collection {
	restarts := count("restarts")
	restarts.Hidden = true
	c := newCollection("tasks",
		requiredText("session", 15),
		link("owner"),
		link("prompt"),
		link("continues"),
		link("agent"),
		text("model", 500),
		choice("status", "queued", "running", "completed", "failed", "cancelled", "interrupted"),
		text("error", 5000),
		count("attempts"),
		restarts,
		&core.DateField{Name: "completedAt"},
	)
	c.AddIndex("idx_tasks_tree", false, "session, prompt", "")
	c.AddIndex("idx_tasks_unfinished", false, "owner, session", "completedAt = ''")
	c.AddIndex("idx_tasks_unfinished_tree", false, "session, prompt", "completedAt = ''")

	c.ListRule = rule(inLiveChat, isAdmin+` || `+inOwnChat)
	c.ViewRule, c.CreateRule = c.ListRule, rule()
	return c
}

func feedbackCollection(users *core.Collection) *core.Collection {
	c := newCollection("feedback",
		requiredText("message", 15),
		requiredText("session", 15),
		&core.NumberField{Name: "rating", OnlyInt: true, Required: true, Min: new(-1.0), Max: new(1.0)},
		text("comment", 10_000),
		belongsTo("author", users),
		choice("source", "app", "admin", "telegram", "slack"),
	)
	c.AddIndex("idx_feedback_message", false, "message", "")
	c.AddIndex("idx_feedback_session", false, "session, rating", "")
	c.AddIndex("idx_feedback_author", true, "author, message", "author != ''")

	const own = `author = @request.auth.id`
	c.ListRule = rule(inLiveChat, own+` || `+isAdmin)
	c.ViewRule, c.CreateRule = c.ListRule, rule()
	c.UpdateRule, c.DeleteRule = rule(inLiveChat, own), rule(inLiveChat, own)
	return c
}
