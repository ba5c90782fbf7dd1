package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// pasteLimit is where Slack's apps cut a long message.
const pasteLimit = 4000

// writtenSubtypes are those of messages that a person has written.
var writtenSubtypes = []string{"", "file_share", "thread_broadcast", "me_message"}

// handle returns what to answer the envelope with, if anything.
func (l *listener) handle(ctx context.Context, e envelope) (answer any, err error) {
	payload := gjson.ParseBytes(e.Payload)
	switch e.Type {
	case "events_api":
		return nil, l.handleEvent(ctx, payload.Get("event"))
	case "slash_commands":
		return l.handleCommand(ctx, payload)
	case "interactive":
		return nil, l.handleButton(ctx, payload)
	default:
		return nil, nil
	}
}

func (l *listener) handleEvent(ctx context.Context, event gjson.Result) error {
	room, direct := event.Get("channel").Str, event.Get("channel_type").Str == "im"
	if isEdit(event) {
		event = event.Get("message")
	}
	field := func(name string) string { return event.Get(name).Str }
	mention := "<@" + l.me.UserID + ">"
	switch {
	case field("type") != "message" && field("type") != "app_mention",
		field("bot_id") != "" || field("user") == "",
		!slices.Contains(writtenSubtypes, field("subtype")),
		!direct && isDirect(room):
		return nil
	}

	place := bots.Place{Room: room, Thread: field("thread_ts"), Message: field("ts")}
	if !direct { // in a channel, a mention opens a thread
		place.Thread = cmp.Or(place.Thread, place.Message)
	}
	m := bots.Message{
		// Not the event's id: one mention can come as two events.
		Key: place.Room + " " + place.Message, Place: place, Sender: field("user"),
		Content: contentOf(event), Sent: time.Unix(int64(event.Get("ts").Float()), 0),
		Direct: direct, Edited: event.Get("edited").Exists(),
		InThread: place.Thread != "" && place.Thread != place.Message,
	}
	m.Aside = !direct && !strings.Contains(field("text"), mention) && !strings.Contains(m.Text, plain(mention))
	m.Text = strings.ReplaceAll(m.Text, plain(mention), "")
	m.SetLength(plain(field("text")), pasteLimit)
	return l.receive(ctx, m)
}

// isEdit tells a person's edit from Slack's own changes to a message, such as a link's preview.
func isEdit(event gjson.Result) bool {
	return event.Get("subtype").Str == "message_changed" && event.Get("message.edited").Exists() &&
		event.Get("message.text").Str != event.Get("previous_message.text").Str
}

func isDirect(room string) bool { return strings.HasPrefix(room, "D") }

// handleCommand takes a slash command. Slack does not say in which thread it was typed.
func (l *listener) handleCommand(ctx context.Context, payload gjson.Result) (answer any, err error) {
	field := func(name string) string { return payload.Get(name).Str }
	if !isDirect(field("channel_id")) {
		hint := "Use this in a direct message to me. In a thread, mention me first, as in: @" + l.me.User + " /new"
		return map[string]string{"text": hint}, nil
	}
	return nil, l.receive(ctx, bots.Message{
		Key: field("trigger_id"), Place: bots.Place{Room: field("channel_id")}, Sender: field("user_id"),
		Text: field("command") + " " + plain(field("text")), Direct: true, Sent: time.Now(),
	})
}

func (l *listener) handleButton(ctx context.Context, payload gjson.Result) error {
	field := func(name string) string { return payload.Get(name).Str }
	if field("type") != "block_actions" {
		return nil
	}
	update := bots.Update{
		Key:   field("user.id") + " " + field("actions.0.action_ts"),
		Place: bots.Place{Room: field("channel.id"), Thread: field("message.thread_ts")}, Sender: field("user.id"),
	}
	answer, err := l.inbox.Press(update, field("actions.0.value"))
	// A decision shows in the message itself, and Slack marks a thumb.
	if err == nil && answer != bots.Decided && field("actions.0.action_id") != thumbsAction {
		l.workers.Go(func() { l.postEphemeral(ctx, update, answer) })
	}
	return err
}

// postEphemeral shows a text to the update's sender alone. Nothing depends on it, so a failure is ignored.
func (l *listener) postEphemeral(ctx context.Context, to bots.Update, text string) {
	options := []slack.MsgOption{slack.MsgOptionText(text, true)}
	if to.Place.Thread != "" {
		options = append(options, slack.MsgOptionTS(to.Place.Thread))
	}
	_, _ = l.api.PostEphemeralContext(ctx, to.Place.Room, to.Sender, options...)
}

// receive looks the sender's name up afterwards, so that it never delays an acknowledgement.
func (l *listener) receive(ctx context.Context, m bots.Message) error {
	err := l.inbox.Receive(ctx, m)
	if err == nil && !m.Aside && !l.named[m.Sender] {
		l.named[m.Sender] = true
		l.workers.Go(func() {
			if user, err := l.api.GetUserInfoContext(ctx, m.Sender); err == nil {
				_ = l.inbox.SetName(m.Sender, cmp.Or(user.RealName, user.Name)) // without a name, the id is shown
			}
		})
	}
	return err
}
