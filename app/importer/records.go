package importer

import (
	"cmp"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/model"
)

// findOrStartSession takes nothing from the file that says whose a chat is, or where it took place.
func (r *run) findOrStartSession(tx *chat.Store, c format.Chat) (string, error) {
	if id, err := r.findSession(tx, c); id != "" || err != nil {
		return id, err
	}
	fields := chat.Fields{
		"owner": r.User.ID, "channel": "import", "sessionKey": sessionKey(c), "workspace": r.Workspace,
		"title": clip(c.Title, 1000), "archived": c.Archived, "pinned": c.Pinned,
	}
	if native := c.Native; native != nil {
		workspace, err := r.workspace(tx, native.Workspace)
		if err != nil {
			return "", err
		}
		maps.Copy(fields, chat.Fields{
			"workspace": workspace, "agent": agentID(tx, native.Agent),
			"quick": native.Quick, "origin": native.Origin, "workflow": native.Workflow,
			"summary": native.Summary, "insights": shaped[insight.Insights](native.Insights), "summaryAt": native.SummaryAt,
			"lastActivity": native.LastActivity,
		})
	}
	session, err := tx.StartSession(chat.Server, fields)
	if err != nil {
		return "", err
	}
	return session.Id, nil
}

// date gives a session the dates that its messages do not.
func date(session *core.Record, c format.Chat) {
	backdate(session, c.Created)
	if c.Native == nil {
		return
	}
	// A reply is dated by its start, and its chat by its end.
	if c.Native.LastActivity.After(session.GetDateTime("lastActivity").Time()) {
		session.Set("lastActivity", c.Native.LastActivity)
	}
	if session.GetBool("quick") { // or an old one would be swept as soon as it is in
		session.Set("editedAt", types.NowDateTime())
	}
}

// workspace returns the id of the user's workspace of that name, which it creates if need be.
func (r *run) workspace(tx *chat.Store, wanted export.Workspace) (string, error) {
	if wanted.Name == "" {
		return r.Workspace, nil
	}
	workspace := &core.Record{}
	err := tx.App().RecordQuery(chat.Workspaces).AndWhere(dbx.HashExp{"owner": r.User.ID, "name": wanted.Name}).
		OrderBy("rowid").Limit(1).One(workspace)
	if errors.Is(err, sql.ErrNoRows) {
		workspace, err = tx.NewRecord(chat.Workspaces)
	}
	if err != nil {
		return "", err
	}
	// Every account begins with a blank workspace. One that is in use keeps its instructions.
	if workspace.GetDateTime("updated").Equal(workspace.GetDateTime("created")) && workspace.GetString("instructions") == "" {
		workspace.Load(chat.Fields{"owner": r.User.ID, "name": wanted.Name, "instructions": wanted.Instructions})
		err = tx.App().Save(workspace)
	}
	return workspace.Id, err
}

// agentID is empty unless this server has an agent of that slug that can reply.
func agentID(tx *chat.Store, wanted export.Agent) string {
	if wanted.Slug == "" {
		return ""
	}
	agents, _ := tx.ReplyingAgents() // a failure shows in the next write
	if i := slices.IndexFunc(agents, func(a *core.Record) bool { return a.GetString("slug") == wanted.Slug }); i >= 0 {
		return agents[i].Id
	}
	return ""
}

func (r *run) addMessage(e *chat.Edit, m format.Message, files attachments) error {
	message, err := e.NewRecord(chat.Messages)
	if err != nil {
		return err
	}
	message.Id = importedID(e.Session.Id, m.Key)
	message.Load(chat.Fields{"role": m.Role, "content": m.Content, "sentAt": m.SentAt})
	backdate(message, m.SentAt)
	if m.Parent != "" {
		message.Set("parent", importedID(e.Session.Id, m.Parent))
	}
	if m.Role == chat.RoleAssistant {
		message.Load(chat.Fields{
			"reasoning": m.Reasoning, "model": clip(m.Model, 500), "status": cmp.Or(m.Status, chat.Completed),
			"error": clip(m.Error, 5000), "finishReason": clip(m.FinishReason, 200),
		})
	}
	if m.Native != nil {
		message.Load(chat.Fields{
			"agent": agentID(e.Store, m.Native.Agent), "data": types.JSONRaw(m.Native.Data),
			"usage": shaped[model.Usage](m.Native.Usage), "resumedAt": shaped[[]uint32](m.Native.ResumedAt),
		})
		if m.Native.Aside && m.Role == chat.RoleTool {
			message.Set("task", message.GetString("parent"))
		}
	}
	files.addTo(message)
	if err := e.Add(message); err != nil {
		return err
	}
	return r.rate(e, message, m.Native)
}

// rate takes only the exporter's own rating, and as the importer's. Anyone could
// have written the others into the file.
func (r *run) rate(e *chat.Edit, message *core.Record, native *export.Message) error {
	if native == nil || !r.User.CanSeeRole(native.Role) {
		return nil
	}
	i := slices.IndexFunc(native.Feedback, func(f export.Feedback) bool { return f.Mine && (f.Rating == 1 || f.Rating == -1) })
	if i < 0 {
		return nil
	}
	own := native.Feedback[i]
	feedback, err := e.Rate(r.User, chat.Rating{Message: message.Id, Value: float64(own.Rating), Comment: own.Comment})
	if err != nil {
		return err
	}
	backdate(feedback, own.Created)
	return e.App().Save(feedback)
}

// shaped drops JSON that is not of the shape that its readers count on.
func shaped[T any](raw []byte) any {
	var value *T
	if err := json.Unmarshal(raw, &value); err != nil || value == nil {
		return nil
	}
	return value
}

// backdate sets created, which PocketBase's Set leaves alone.
func backdate(record *core.Record, to time.Time) {
	if created, err := types.ParseDateTime(to); err == nil && !created.IsZero() {
		record.SetRaw("created", created)
	}
}
