package slack

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// handle returns what to answer the envelope with, if anything.
func (l *listener) handle(ctx context.Context, e envelope) (answer any, err error) {
	payload := gjson.ParseBytes(e.Payload)
	switch e.Type {
	case "events_api":
		return nil, l.handleEvent(ctx, payload.Get("event"))
	case "slash_commands":
		return l.handleCommand(ctx, payload)
	case "interactive":
		return nil, l.handleButton(payload)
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
		field("subtype") != "" && field("subtype") != "file_share" && field("subtype") != "thread_broadcast",
		!direct && (isDirect(room) || !strings.Contains(field("text"), mention)):
		return nil
	}

	place := bots.Place{Room: room, Thread: field("thread_ts"), Message: field("ts")}
	if !direct { // in a channel, a mention opens a thread
		place.Thread = cmp.Or(place.Thread, place.Message)
	}
	return l.receive(ctx, bots.Message{
		// Not the event's id: one mention can come as two events.
		Key: place.Room + " " + place.Message, Place: place, Sender: field("user"),
		Text:   plain(strings.ReplaceAll(field("text"), mention, "")),
		Direct: direct, Attachment: event.Get("files.0").Exists(), Edited: event.Get("edited").Exists(),
	})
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
		Text: field("command") + " " + plain(field("text")), Direct: true,
	})
}

func (l *listener) handleButton(payload gjson.Result) error {
	field := func(name string) string { return payload.Get(name).Str }
	if field("type") != "block_actions" || field("actions.0.action_id") != thumbsAction {
		return nil
	}
	_, err := l.inbox.Rate(bots.Update{
		Key:   field("user.id") + " " + field("actions.0.action_ts"),
		Place: bots.Place{Room: field("channel.id")}, Sender: field("user.id"),
	}, field("actions.0.value"))
	return err
}

// receive looks the sender's name up afterwards, so that it never delays an acknowledgement.
func (l *listener) receive(ctx context.Context, m bots.Message) error {
	err := l.inbox.Receive(ctx, m)
	if err == nil && !l.named[m.Sender] {
		l.named[m.Sender] = true
		l.workers.Go(func() {
			if user, err := l.api.GetUserInfoContext(ctx, m.Sender); err == nil {
				_ = l.inbox.SetName(m.Sender, cmp.Or(user.RealName, user.Name)) // without a name, the id is shown
			}
		})
	}
	return err
}

var (
	bracketed = regexp.MustCompile(`<[^<>]*>`)
	unescaper = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// plain undoes what Slack has done to the text that a person typed.
func plain(text string) string {
	return unescaper.Replace(bracketed.ReplaceAllStringFunc(text, func(markup string) string {
		target, label, _ := strings.Cut(markup[1:len(markup)-1], "|")
		_, address, _ := strings.Cut(target, ":")
		switch {
		case strings.HasPrefix(target, "!"):
			return cmp.Or(label, "@"+target[1:])
		case label == "":
			return target
		case strings.HasPrefix(target, "#"), strings.HasPrefix(target, "@"):
			return target[:1] + label
		// Slack has made a link of a bare name or address.
		case label == target, label == strings.TrimPrefix(address, "//"):
			return label
		default:
			return "[" + label + "](" + target + ")"
		}
	}))
}
