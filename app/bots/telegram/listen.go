package telegram

import (
	"context"
	"fmt"
	"regexp"
	"time"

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
		for i, u := range updates {
			if i+1 < len(updates) {
				u.Message.noteNext(updates[i+1].Message)
			}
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
	case u.Edited != nil && u.Edited.hasText(): // a live location comes as edits too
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
	update := press.From.update(press.ID, press.Message.place())
	answer, err := l.inbox.Press(update, press.Data)
	if err == nil && answer == bots.NotYours && l.isAnonymousAdmin(ctx, press) {
		// Their messages come from the group, but their presses from themselves.
		update.Sender = update.Place.Room
		answer, err = l.inbox.Press(update, press.Data)
	}
	if err != nil {
		return err
	}
	// The answer only ends the button's spinner, and is refused for a press that has waited long.
	_ = l.call(ctx, "answerCallbackQuery", object{"callback_query_id": press.ID, "text": answer}, nil)
	return nil
}

func (l *listener) isAnonymousAdmin(ctx context.Context, press *buttonPress) bool {
	var member struct {
		IsAnonymous bool `json:"is_anonymous"`
	}
	err := l.call(ctx, "getChatMember", object{"chat_id": press.Message.Chat.ID, "user_id": press.From.ID}, &member)
	return err == nil && member.IsAnonymous
}

// bareCommand matches a command that names no bot.
var bareCommand = regexp.MustCompile(`^/(new|stop|link|help|start)(\s|$)`)

func (l *listener) receive(ctx context.Context, m *message, edited bool) error {
	content := contentOf(m.raw)
	if content.IsEmpty() || m.From.IsBot && m.SenderChat == nil {
		return nil
	}
	received := bots.Message{
		// In a private chat, each bot numbers the messages in its own way.
		Update: m.update(fmt.Sprint(l.me.ID, " ", m.Chat.ID, " ", m.ID)),
		Sent:   time.Unix(m.Date, 0), Direct: m.Chat.Type == "private", Anonymous: m.SenderChat != nil,
		Edited: edited, Album: m.Album, Forwarded: m.isForwarded(), Comment: m.isComment,
	}
	received.SetLength(m.Text, maxLength)
	repliesToBot := m.ReplyTo != nil && m.ReplyTo.From.ID == l.me.ID
	isCommand := !received.Forwarded && bareCommand.MatchString(content.Text)
	received.Aside = !received.Direct && !repliesToBot && !isCommand && !l.mention.MatchString(content.Text)

	if received.Forwarded {
		heading := "Forwarded from " + nameOf(m.raw.Get("forward_origin"))
		received.AddQuoted(bots.Quote{Heading: heading}, content)
	} else {
		content.Text = l.mention.ReplaceAllString(content.Text, "$1")
		received.Content = content
	}
	addAnswered(&received.Content, m.raw, repliesToBot)
	return l.inbox.Receive(ctx, received)
}
