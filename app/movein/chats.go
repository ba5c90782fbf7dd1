package movein

import (
	"context"
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/importer/format"
	"github.com/chatkeep/chatkeep/app/movein/webui"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

func (m *move) moveChats(ctx context.Context) error {
	total, err := m.source.CountChats(ctx)
	if err != nil {
		return err
	}
	done := 0
	return m.source.EachChat(ctx, func(row webui.ChatRow) error {
		if err := m.moveChat(ctx, row); err != nil {
			return err
		}
		if done++; m.OnProgress != nil {
			m.OnProgress(done, total)
		}
		return ctx.Err()
	})
}

func (m *move) moveChat(ctx context.Context, row webui.ChatRow) error {
	owner, count := m.people[row.Owner], &m.report.Chats
	switch {
	case row.NoChat != "":
		m.report.leaveOutKind(row.NoChat, 1)
		return nil
	case owner == nil:
		count.Skipped++
		m.report.leaveOutKind("chats of people who have no account here", 1)
		return nil
	}
	c, err := row.Read(ctx)
	if err != nil {
		return err
	}
	kind := "chat of " + quoteAll([]string{owner.email}) + " called"
	if c.Fault != nil {
		m.report.skip(count, kind, row.Title, c.Fault)
		return nil //nolint:nilerr // the report has it, and the move goes on
	}

	key := keyOf("chat", row.Owner, c.Key)
	_, known, err := findMoved(m.app, key)
	if err != nil {
		return err
	}
	has, err := m.feed.Has(owner.Actor, c.Chat)
	switch {
	case err != nil:
		return err
	case known && !has:
		m.report.countEarlier(count, "chats", "")
		return nil
	case known:
		c.Folder = format.Folder{} // it stays where it has been put since
	}

	err = m.feed.AddChat(ctx, owner.Actor, c.Chat, func(tx core.App, session string) error {
		return errors.Join(noteMoved(tx, key, ""), m.chooseAgent(tx, session, row.Owner, c.Model))
	})
	if err != nil {
		return m.report.skipRefused(count, kind, row.Title, err)
	}
	for _, id := range c.Uploads {
		m.usedUploads[id] = true
	}
	if has && !known { // its owner had imported it from their own export
		return m.link(key, "")
	}
	return nil
}

// chooseAgent gives a new chat the agent of its model, or else the default among those that its owner may use.
func (m *move) chooseAgent(tx core.App, session, user, modelID string) error {
	var chosen *agent.Agent
	err := problem.ErrNotFound
	if model := m.team.Model(modelID); model != nil && m.mayUse(user, model) {
		chosen, err = records.ByID[agent.Agent](tx, m.agents[modelID])
	}
	if errors.Is(err, problem.ErrNotFound) {
		chosen, err = agent.FindFor(tx, m.people[user].Actor, "")
	}
	id := ""
	if err == nil {
		id = chosen.Id
	} else if !errors.Is(err, problem.ErrNotFound) {
		return err
	}
	return m.chats.In(tx).Edit(session, func(e *chat.Edit) error {
		e.Session.SetAgent(id)
		return nil
	})
}

func (m *move) mayUse(user string, model *webui.Model) bool {
	if m.isOwn(model) {
		return user == model.Author
	}
	return m.team.Includes(model.Audience, user)
}
