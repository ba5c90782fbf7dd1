package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/bots/richtext"
)

const maxLength = 4096

func (*messenger) MaxLength() int { return maxLength }

// RateLimits stay just under a message a second in a chat, twenty a minute in a group and
// thirty a second in all. Edits count as messages.
func (*messenger) RateLimits(place bots.Place, _ bool) []bots.RateLimit {
	room := bots.RateLimit{Key: place.Room, Gap: 1100 * time.Millisecond}
	if isGroup(place) {
		room.Gap = 3100 * time.Millisecond
	}
	return []bots.RateLimit{room, {Key: "all", Gap: 40 * time.Millisecond}}
}

func isGroup(place bots.Place) bool { return strings.HasPrefix(place.Room, "-") }

func (m *messenger) Typing(ctx context.Context, place bots.Place) {
	// The reply does not depend on this, so a failure is ignored.
	_ = m.call(ctx, "sendChatAction", withPlace(place, object{"action": "typing"}), nil)
}

func (m *messenger) Post(ctx context.Context, place bots.Place, part bots.Part) (string, error) {
	params := withPlace(place, content(part))
	if part.First && isGroup(place) {
		params["reply_parameters"] = object{
			"message_id": json.Number(place.Message), "allow_sending_without_reply": true,
		}
	}
	var sent message
	err := m.call(ctx, "sendMessage", params, &sent)
	return sent.ID.String(), err
}

// Find finds nothing: a bot can neither read a chat nor give a message a key.
func (*messenger) Find(context.Context, bots.Place, string) (string, error) { return "", nil }

func (m *messenger) Edit(ctx context.Context, place bots.Place, id string, part bots.Part) error {
	return m.change(ctx, "editMessageText", place, id, content(part))
}

func (m *messenger) Remove(ctx context.Context, place bots.Place, id string) error {
	return m.change(ctx, "deleteMessage", place, id, object{})
}

// harmlessRefusals mean that there is nothing to change, or that the message is gone.
var harmlessRefusals = []string{"message is not modified", "message to edit not found", "message to delete not found"}

func (m *messenger) change(ctx context.Context, method string, place bots.Place, id string, params object) error {
	params["chat_id"], params["message_id"] = json.Number(place.Room), json.Number(id)
	err := m.call(ctx, method, params, nil)
	if refused, ok := errors.AsType[*bots.RefusedError](err); ok {
		for _, harmless := range harmlessRefusals {
			if strings.Contains(refused.Reason, harmless) {
				return nil
			}
		}
	}
	return err
}

func withPlace(place bots.Place, params object) object {
	params["chat_id"] = json.Number(place.Room)
	if place.Thread != "" {
		params["message_thread_id"] = json.Number(place.Thread)
	}
	return params
}

func content(part bots.Part) object {
	params := object{
		"text": part.Text.String(), "entities": entities(part.Text),
		// A preview would have Telegram fetch any address that the model was talked into writing.
		"link_preview_options": object{"is_disabled": true},
	}
	if part.Thumbs != nil {
		params["reply_markup"] = object{"inline_keyboard": [][]object{{
			{"text": "👍", "callback_data": part.Thumbs[0]},
			{"text": "👎", "callback_data": part.Thumbs[1]},
		}}}
	}
	if part.Choices != nil {
		var rows [][]object
		for _, choice := range part.Choices {
			rows = append(rows, []object{{"text": choice.Label, "callback_data": choice.Value}})
		}
		params["reply_markup"] = object{"inline_keyboard": rows}
	}
	return params
}

// entity is a format and the text that has it, in UTF-16 units.
type entity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	URL      string `json:"url,omitempty"`
	Language string `json:"language,omitempty"`
}

var entityTypes = []struct {
	style richtext.Style
	name  string
}{
	{richtext.Quote, "blockquote"}, {richtext.Bold, "bold"}, {richtext.Italic, "italic"},
	{richtext.Strike, "strikethrough"}, {richtext.Code, "code"}, {richtext.Pre, "pre"},
}

func entities(text richtext.Text) []entity {
	list, offset, quote := []entity{}, 0, -1
	for _, span := range text {
		length := richtext.Length(span.Text)
		if span.Style&richtext.Quote == 0 {
			quote = -1
		}
		for _, t := range entityTypes {
			switch {
			case span.Style&t.style == 0:
			case t.style == richtext.Quote && quote >= 0: // a quotation in pieces would show as several
				list[quote].Length += length
			default:
				if t.style == richtext.Quote {
					quote = len(list)
				}
				list = append(list, entity{Type: t.name, Offset: offset, Length: length, Language: span.Language})
			}
		}
		if span.URL != "" {
			list = append(list, entity{Type: "text_link", Offset: offset, Length: length, URL: span.URL})
		}
		offset += length
	}
	return list
}
