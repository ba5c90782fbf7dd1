package telegram

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// message has the fields that say where a message belongs. What it holds is read from raw.
type message struct {
	ID   json.Number `json:"message_id"`
	Date int64
	From user
	Chat room
	// SenderChat is set for an anonymous admin or a channel. From is then a stand-in that all of them share.
	SenderChat *room       `json:"sender_chat"`
	Thread     json.Number `json:"message_thread_id"`
	InTopic    bool        `json:"is_topic_message"`
	ReplyTo    *message    `json:"reply_to_message"`
	MovedTo    json.Number `json:"migrate_to_chat_id"`
	Album      string      `json:"media_group_id"`

	Text, Caption string

	raw gjson.Result
	// isComment means that the sender's next message is a forwarded one.
	isComment bool
}

type room struct {
	ID          json.Number
	Type, Title string
}

type user struct {
	ID        int64
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string
}

func (m *message) UnmarshalJSON(data []byte) error {
	type fields message
	m.raw = gjson.ParseBytes(data)
	return json.Unmarshal(data, (*fields)(m))
}

func (u user) update(key string, place bots.Place) bots.Update {
	name := strings.TrimSpace(u.FirstName + " " + u.LastName)
	return bots.Update{Key: key, Place: place, Sender: strconv.FormatInt(u.ID, 10), Name: name}
}

func (m *message) update(key string) bots.Update {
	if m.SenderChat == nil {
		return m.From.update(key, m.place())
	}
	name := cmp.Or(m.SenderChat.Title, "Anonymous admin")
	return bots.Update{Key: key, Place: m.place(), Sender: m.SenderChat.ID.String(), Name: name}
}

func (m *message) place() bots.Place {
	place := bots.Place{Room: m.Chat.ID.String(), Message: m.ID.String()}
	if m.InTopic { // a chain of replies has a thread id too
		place.Thread = m.Thread.String()
	}
	return place
}

func (m *message) hasText() bool { return m.Text+m.Caption != "" || m.raw.Get("rich_message").Exists() }

func (m *message) isForwarded() bool {
	return m.raw.Get("forward_origin").Exists() || m.raw.Get("forward_date").Exists()
}

// noteNext looks at the message after this one. Telegram sends the comment on a forward just ahead of it.
func (m *message) noteNext(next *message) {
	if m != nil && next != nil {
		m.isComment = next.isForwarded() && next.Chat.ID == m.Chat.ID && next.From.ID == m.From.ID
	}
}
