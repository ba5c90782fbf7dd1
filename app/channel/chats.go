package channel

import (
	"cmp"
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/list"

	"github.com/chatkeep/chatkeep/app/chat"
)

// The table bot_chats says where each chat takes place. Of a place's chats, one at
// most is current.

// A thumb's button has one of these, then the id of the reply.
const thumbUp, thumbDown = "up:", "down:"

// ask sends a prompt to the place's chat, and has the reply delivered.
func (t *turn) ask(person *core.Record, text string, direct bool) error {
	fields := chat.Fields{"channel": t.service, "owner": ""}
	if direct {
		fields["owner"], fields["externalUser"] = person.GetString("user"), t.Sender
	} else { // the model must know who says what
		text = cmp.Or(person.GetString("name"), t.Sender) + ": " + text
	}

	session, err := t.currentChat()
	// After an account is unlinked, its owner must not see what is written next.
	if err == nil && (session == nil || session.GetBool("archived") || session.GetString("owner") != fields["owner"]) {
		session, err = t.startChat(fields)
	}
	if err != nil {
		return err
	}
	prompt, err := t.tx.Send(chat.Server, chat.Prompt{Session: session.Id, Content: text})
	if err != nil {
		return explainAgent(err, errChatAgentGone)
	}
	return t.enqueue(dbx.Params{"session": session.Id, "task": prompt.GetString("task")})
}

// here matches the current chat of the turn's place.
func (t *turn) here() dbx.HashExp {
	return dbx.HashExp{"service": t.service, "room": t.Place.Room, "thread": t.Place.Thread, "current": true}
}

// currentChat returns nil if the place has none.
func (t *turn) currentChat() (*core.Record, error) {
	var id string
	if err := t.tx.App().DB().Select("session").From("bot_chats").Where(t.here()).Row(&id); err != nil {
		return nil, ignoreNoRows(err)
	}
	return t.tx.Session(chat.Server, id)
}

// startChat starts a chat with the bot's agent.
func (t *turn) startChat(fields chat.Fields) (*core.Record, error) {
	agent, err := t.agent()
	if err != nil {
		return nil, err
	}
	fields["agent"] = agent
	session, err := t.tx.StartSession(chat.Server, fields)
	if err != nil {
		return nil, explainAgent(err, errBotAgentGone)
	}
	if err := t.leaveChat(); err != nil {
		return nil, err
	}
	row := dbx.Params(t.here())
	row["session"] = session.Id
	_, err = t.tx.App().DB().Insert("bot_chats", row).Execute()
	return session, err
}

func (t *turn) leaveChat() error {
	_, err := t.tx.App().DB().Update("bot_chats", dbx.Params{"current": false}, t.here()).Execute()
	return err
}

func (t *turn) archiveChat() error {
	session, err := t.currentChat()
	if session == nil {
		return err
	}
	if _, err := t.tx.UpdateSession(chat.Server, session.Id, chat.Fields{"archived": true}); err != nil {
		return err
	}
	return t.leaveChat()
}

// unfinishedTasks are those whose replies go to the turn's place, oldest first.
func (t *turn) unfinishedTasks() ([]*core.Record, error) {
	var ids []string
	err := t.tx.App().DB().Select("task").From(deliveries).
		Where(dbx.HashExp{"bot": t.record.Id, "room": t.Place.Room, "thread": t.Place.Thread}).Column(&ids)
	if err != nil {
		return nil, err
	}
	return t.tx.UnfinishedTasks(chat.Fields{"id": list.ToInterfaceSlice(ids)})
}

// Move carries a room's chats over to the new id that the messenger has given it.
func (in *Inbox) Move(room, to string) error {
	_, err := execute(in.bot.chats, `UPDATE OR IGNORE bot_chats SET room = {:to} WHERE service = {:service} AND room = {:room}`,
		dbx.Params{"service": in.bot.service, "room": room, "to": to})
	return err
}

// Rate stores the press of a thumb with this value, and reports whether it counted.
func (in *Inbox) Rate(u Update, thumb string) (counted bool, err error) {
	rating := chat.Rating{Value: 1, Source: in.bot.service, ExternalAuthor: u.Sender}
	var isUp bool
	if rating.Message, isUp = strings.CutPrefix(thumb, thumbUp); !isUp {
		rating.Message, rating.Value = strings.TrimPrefix(thumb, thumbDown), -1
	}
	err = in.once(u, func(t *turn) error {
		person, err := t.meet()
		if err != nil || !isAdmitted(person) {
			return err
		}
		// A client can send any value, so the reply must be one from this room.
		err = t.tx.App().DB().NewQuery(`SELECT TRUE FROM messages JOIN bot_chats USING (session)
			WHERE messages.id = {:id} AND role = 'assistant' AND service = {:service} AND room = {:room}`).
			Bind(dbx.Params{"id": rating.Message, "service": t.service, "room": u.Place.Room}).Row(&counted)
		if err != nil {
			return ignoreNoRows(err)
		}
		rating.Author = person.GetString("user")
		_, err = t.tx.Rate(chat.Server, rating)
		return err
	})
	return counted, err
}

func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
