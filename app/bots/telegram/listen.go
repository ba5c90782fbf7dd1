package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chatkeep/chatkeep/app/bots"
)

var updateKinds = []string{"message", "edited_message", "callback_query"}

type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Edited  *message     `json:"edited_message"`
	Press   *buttonPress `json:"callback_query"`
}

type buttonPress struct {
	ID, Data string
	From     user
	Message  message
}

type message struct {
	ID   json.Number `json:"message_id"`
	From user
	Chat struct {
		ID   json.Number
		Type string
	}
	Thread  json.Number `json:"message_thread_id"`
	InTopic bool        `json:"is_topic_message"`
	ReplyTo *message    `json:"reply_to_message"`
	MovedTo json.Number `json:"migrate_to_chat_id"`

	Text, Caption                                 string
	Photo, Document, Voice, Audio, Video, Sticker json.RawMessage
	VideoNote                                     json.RawMessage `json:"video_note"`
}

type user struct {
	ID        int64
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string
}

func (u user) update(key string, place bots.Place) bots.Update {
	name := strings.TrimSpace(u.FirstName + " " + u.LastName)
	return bots.Update{Key: key, Place: place, Sender: strconv.FormatInt(u.ID, 10), Name: name}
}

func (m *message) place() bots.Place {
	place := bots.Place{Room: m.Chat.ID.String(), Message: m.ID.String()}
	if m.InTopic { // a chain of replies has a thread id too
		place.Thread = m.Thread.String()
	}
	return place
}

func (m *message) hasAttachment() bool {
	attachments := []json.RawMessage{m.Photo, m.Document, m.Voice, m.Audio, m.Video, m.Sticker, m.VideoNote}
	return slices.ContainsFunc(attachments, func(field json.RawMessage) bool { return len(field) > 0 })
}

// listener is one run of polls.
type listener struct {
	*messenger
	inbox *bots.Inbox
	me    user
	// mention matches the bot's name, after a command or on its own.
	mention *regexp.Regexp
}

func (m *messenger) Listen(ctx context.Context, inbox *bots.Inbox) error {
	l := &listener{messenger: m, inbox: inbox}
	if err := m.call(ctx, "getMe", object{}, &l.me); err != nil {
		return err
	}
	l.mention = regexp.MustCompile(`(?i)(^/\w+|\B)@` + regexp.QuoteMeta(l.me.Username) + `\b[,:]?`)
	if err := m.call(ctx, "deleteWebhook", object{}, nil); err != nil { // polls are refused while one is set
		return err
	}

	// The first poll does not wait, so that the status shows at once.
	offset, wait := int64(0), 0
	for {
		var updates []update
		params := object{"offset": offset, "timeout": wait, "allowed_updates": updateKinds}
		if err := m.call(ctx, "getUpdates", params, &updates); err != nil {
			return err
		}
		wait = pollSeconds
		inbox.Connected(bots.Identity{Name: "@" + l.me.Username, Link: "https://t.me/" + l.me.Username})

		// An offset confirms all before it. It is not kept beyond that, because after an
		// idle week the ids start afresh, and it would confirm updates unseen.
		offset = 0
		for _, u := range updates {
			if err := l.handle(ctx, u); err != nil {
				return fmt.Errorf("store an update: %w", err)
			}
			offset = u.ID + 1
		}
	}
}

func (l *listener) handle(ctx context.Context, u update) error {
	switch {
	case u.Press != nil:
		return l.handleButton(ctx, u.Press)
	case u.Edited != nil && u.Edited.Text+u.Edited.Caption != "": // a live location comes as edits too
		return l.receive(ctx, u.Edited, true)
	case u.Message == nil:
		return nil
	case u.Message.MovedTo != "": // the group has become a supergroup
		return l.inbox.Move(u.Message.Chat.ID.String(), u.Message.MovedTo.String())
	default:
		return l.receive(ctx, u.Message, false)
	}
}

func (l *listener) handleButton(ctx context.Context, press *buttonPress) error {
	counted, err := l.inbox.Rate(press.From.update(press.ID, press.Message.place()), press.Data)
	if err != nil {
		return err
	}
	text := "This rating was not saved."
	if counted {
		text = "Thanks for the feedback."
	}
	// The answer only ends the button's spinner, and is refused for a press that has waited long.
	_ = l.call(ctx, "answerCallbackQuery", object{"callback_query_id": press.ID, "text": text}, nil)
	return nil
}

// bareCommand matches a command that names no bot.
var bareCommand = regexp.MustCompile(`^/(new|stop|link|help|start)(\s|$)`)

func (l *listener) receive(ctx context.Context, m *message, edited bool) error {
	text, direct := m.Text+m.Caption, m.Chat.Type == "private"
	attached := m.hasAttachment()
	repliesToBot := m.ReplyTo != nil && m.ReplyTo.From.ID == l.me.ID
	addressed := direct || repliesToBot || l.mention.MatchString(text) || bareCommand.MatchString(text)
	if !addressed || m.From.IsBot || text == "" && !attached {
		return nil
	}
	return l.inbox.Receive(ctx, bots.Message{
		// In a private chat, each bot numbers the messages in its own way.
		Update: m.From.update(fmt.Sprint(l.me.ID, " ", m.Chat.ID, " ", m.ID), m.place()),
		Text:   l.mention.ReplaceAllString(text, "$1"), Direct: direct, Attachment: attached, Edited: edited,
	})
}
