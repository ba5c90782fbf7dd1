package slack

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
)

// A reply streams by chat.update. Slack's own streams need a thread, expire, and
// append, so that a repeat after a crash would double the text.

// MaxLength is what Slack allows a block of text.
func (*messenger) MaxLength() int { return 3000 }

// RateLimits stay just under a post a second in a channel, and fifty edits a minute in all.
func (*messenger) RateLimits(place bots.Place, post bool) []bots.RateLimit {
	if post {
		return []bots.RateLimit{{Key: place.Room, Gap: 1100 * time.Millisecond}}
	}
	return []bots.RateLimit{{Key: "edits", Gap: 1250 * time.Millisecond}}
}

// Typing does nothing: Slack has no such sign for bots.
func (*messenger) Typing(context.Context, bots.Place) {}

func (m *messenger) Post(ctx context.Context, place bots.Place, part bots.Part) (string, error) {
	options := []slack.MsgOption{content(part)}
	if place.Thread != "" {
		options = append(options, slack.MsgOptionTS(place.Thread))
	}
	_, id, err := m.api.PostMessageContext(ctx, place.Room, options...)
	return id, translateError("chat.postMessage", err)
}

func (m *messenger) Edit(ctx context.Context, place bots.Place, id string, part bots.Part) error {
	_, _, _, err := m.api.UpdateMessageContext(ctx, place.Room, id, content(part))
	return ignoreGone("chat.update", err)
}

func (m *messenger) Remove(ctx context.Context, place bots.Place, id string) error {
	_, _, err := m.api.DeleteMessageContext(ctx, place.Room, id)
	return ignoreGone("chat.delete", err)
}

func ignoreGone(method string, err error) error {
	if codeOf(err) == "message_not_found" {
		return nil
	}
	return translateError(method, err)
}

// Find reads what came after the message that is being answered.
func (m *messenger) Find(ctx context.Context, place bots.Place, key string) (string, error) {
	cursor := ""
	for {
		messages, next, err := m.page(ctx, place, cursor)
		for _, message := range messages {
			if hasKey(message, key) {
				return message.Timestamp, nil
			}
		}
		// After a slash command there is no such message, and the newest page must do.
		if err != nil || next == "" || place.Message == "" {
			return "", err
		}
		cursor = next
	}
}

func hasKey(message slack.Message, key string) bool {
	if blocks := message.Blocks.BlockSet; len(blocks) > 0 && blocks[0].ID() == key {
		return true
	}
	return len(message.Files) > 0 && strings.HasPrefix(message.Files[0].Name, key+".")
}

func (m *messenger) page(ctx context.Context, place bots.Place, cursor string) ([]slack.Message, string, error) {
	if place.Thread != "" {
		messages, _, next, err := m.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
			ChannelID: place.Room, Timestamp: place.Thread, Oldest: place.Message, Cursor: cursor,
		})
		return messages, next, translateError("conversations.replies", err)
	}
	history, err := m.api.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
		ChannelID: place.Room, Oldest: place.Message, Cursor: cursor,
	})
	if err != nil {
		return nil, "", translateError("conversations.history", err)
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}

func content(part bots.Part) slack.MsgOption {
	// The text is for notifications. It is the one place where Slack would read markup.
	return slack.MsgOptionCompose(
		slack.MsgOptionText(fmt.Sprintf("%.300s", part.Text), true), slack.MsgOptionParse(false),
		slack.MsgOptionBlocks(blocks(part)...),
		// A preview would have Slack fetch any address that the model was talked into writing.
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	)
}
