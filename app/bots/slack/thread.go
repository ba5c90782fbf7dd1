package slack

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/slack-go/slack"
	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

func (m *messenger) ThreadStart(ctx context.Context, place bots.Place) (bots.Message, error) {
	messages, _, _, err := m.api.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
		ChannelID: place.Room, Timestamp: place.Thread, Limit: 1,
	})
	if err != nil || len(messages) == 0 || messages[0].Timestamp != place.Thread {
		return bots.Message{}, translateError("conversations.replies", err)
	}
	start := messages[0]
	name := cmp.Or(start.Username, start.User, "someone")
	if user, err := m.api.GetUserInfoContext(ctx, start.User); err == nil {
		name = cmp.Or(user.RealName, user.Name, name)
	}
	// Events are read as plain JSON, and so is this.
	encoded, err := json.Marshal(start)
	return bots.Message{Name: name, Content: contentOf(gjson.ParseBytes(encoded))}, err
}
