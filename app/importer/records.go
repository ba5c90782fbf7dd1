package importer

import (
	"cmp"
	"encoding/json/v2"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/export"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/insight"
	"github.com/chatkeep/chatkeep/app/model"
	"github.com/chatkeep/chatkeep/app/records"
	"github.com/chatkeep/chatkeep/app/reply"
)

// findOrStartSession takes nothing from the file that says whose a chat is, or where it took place.
func (r *run) findOrStartSession(tx core.App, c format.Chat, newID string) (string, error) {
	if id, err := r.findSession(tx, c); id != "" || err != nil {
		return id, err
	}
	workspace, err := r.workspaceOf(tx, c)
	if err != nil {
		return "", err
	}
	session, err := r.chats.In(tx).CreateSession(func(session *chat.Session) {
		session.Id = newID
		session.SetOwner(r.User.ID)
		session.SetChannel("import")
		session.SetSessionKey(sessionKey(c))
		session.SetWorkspace(workspace)
		session.SetTitle(clip(c.Title, 1000))
		session.SetArchived(c.Archived)
		session.SetPinned(c.Pinned)
		if native := c.Native; native != nil {
			session.SetAgent(r.agentID(tx, native.Agent))
			session.SetQuick(native.Quick)
			session.SetOrigin(native.Origin)
			session.SetWorkflow(native.Workflow)
			session.SetUnlisted(native.Unlisted)
			session.SetMetadata([]byte(native.Metadata))
			session.SetSummary(native.Summary)
			session.SetInsights(withShape[insight.Insights](native.Insights))
			session.SetSummaryAt(records.Date(native.SummaryAt))
			session.SetLastActivity(records.Date(native.LastActivity))
		}
	})
	if err != nil {
		return "", err
	}
	if _, err := r.putInFolder(tx, c, session.Id); err != nil {
		return "", err
	}
	if r.onStart != nil {
		return session.Id, r.onStart(tx, session.Id)
	}
	if c.Native == nil || r.agentID(tx, c.Native.Agent) != "" {
		return session.Id, nil
	}
	// A new chat gets the default agent, which could take one held with a local model to a hosted one.
	return session.Id, r.chats.In(tx).Edit(session.Id, func(e *chat.Edit) error {
		e.Session.SetAgent("")
		return nil
	})
}

func (r *run) workspaceOf(tx core.App, c format.Chat) (string, error) {
	if c.Native == nil || c.Native.Workspace.Name == "" {
		return r.Workspace, nil
	}
	return r.chats.In(tx).ImportWorkspace(r.User.ID, c.Native.Workspace.Name, c.Native.Workspace.Instructions)
}

// setDates gives a session the dates that its messages do not.
func setDates(session *chat.Session, c format.Chat) {
	if !c.Created.IsZero() {
		session.SetCreated(records.Date(c.Created))
	}
	if c.Native == nil {
		return
	}
	// A reply is dated by its start, and its chat by its end.
	if c.Native.LastActivity.After(session.LastActivity().Time()) {
		session.SetLastActivity(records.Date(c.Native.LastActivity))
	}
	if session.Quick() { // or an old one would be swept as soon as it is in
		session.SetEditedAt(types.NowDateTime())
	}
}

// agentID is empty unless this server has an agent of that slug that can reply, and is not another user's.
func (r *run) agentID(app core.App, wanted export.Agent) string {
	if wanted.Slug == "" {
		return ""
	}
	found, err := agent.FindReplying(app, cmp.Or(r.ownAgentIDs[wanted.Slug], wanted.Slug))
	if err != nil || (found.IsOwn() && found.Owner() != r.User.ID) { // any other failure shows in the next write
		return ""
	}
	return found.Id
}

// newMessage returns the unsaved form that a message has in a session.
func (r *run) newMessage(session string, m format.Message) (*chat.Message, error) {
	message, err := r.chats.NewMessage()
	if err != nil {
		return nil, err
	}
	message.Id = importedID(session, m.Key)
	message.SetRole(m.Role)
	message.SetContent(m.Content)
	message.SetSentAt(records.Date(m.SentAt))
	message.SetCreated(records.Date(m.SentAt))
	message.SetParent(importedRef(session, m.Parent))
	if m.Role == chat.RoleAssistant {
		message.SetReasoning(m.Reasoning)
		message.SetModel(clip(m.Model, 500))
		message.SetStatus(cmp.Or(m.Status, chat.Completed))
		message.SetFailure(clip(m.Error, 5000))
		message.SetFinishReason(clip(m.FinishReason, 200))
	}
	if m.Native != nil {
		message.SetAgent(r.agentID(r.app, m.Native.Agent))
		message.SetData(types.JSONRaw(m.Native.Data))
		message.SetUsage(withShape[model.Usage](m.Native.Usage))
		message.SetResumedAt(withShape[[]uint32](m.Native.ResumedAt))
		message.SetLeftOut(omissions(session, m.Native.LeftOut))
		if m.Native.Aside && m.Role == chat.RoleTool {
			message.SetTask(message.Parent())
		}
	}
	return message, nil
}

// omissions is a reply's leftOut, with the ids that their messages have here.
func omissions(session string, raw []byte) any {
	var list []reply.Omission
	if err := json.Unmarshal(raw, &list); err != nil || len(list) == 0 {
		return nil
	}
	for i := range list {
		list[i].Message = importedRef(session, list[i].Message)
	}
	return list
}

// rate takes only the exporter's own rating, and as the importer's. Anyone could
// have written the others into the file.
func (r *run) rate(e *chat.Edit, message string, native *export.Message) error {
	if native == nil || !r.User.CanSeeRole(native.Role) {
		return nil
	}
	for _, f := range native.Feedback {
		if f.Mine && (f.Rating == 1 || f.Rating == -1) {
			_, err := e.Rate(
				r.User,
				chat.Rating{Message: message, Value: float64(f.Rating), Comment: f.Comment, At: f.Created},
			)
			return err
		}
	}
	return nil
}

// withShape drops JSON that is not of the shape that its readers count on.
func withShape[T any](raw []byte) any {
	var value *T
	if err := json.Unmarshal(raw, &value); err != nil || value == nil {
		return nil
	}
	return value
}
