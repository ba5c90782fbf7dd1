package telegram

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/chatkeep/chatkeep/app/bots"
)

// unreadable are the fields of a message that no model can be given, with their names for people.
var unreadable = []struct{ field, name string }{
	{"voice", "a voice message"}, {"voice_note", "a voice message"}, {"audio", "audio"},
	{"video", "a video"}, {"video_note", "a video message"}, {"animation", "an animation"},
	{"sticker", "a sticker"}, {"story", "a story"}, {"paid_media", "paid media"}, {"game", "a game"},
	{"invoice", "an invoice"}, {"giveaway", "a giveaway"}, {"widget", "a widget"},
}

// contentOf reads a message, but not the one that it answers.
func contentOf(message gjson.Result) (c bots.Content) {
	addMedia(&c, message)
	rich := richReader{content: &c}
	c.Text = cmp.Or(
		withEntities(message.Get("text").Str, message.Get("entities")),
		withEntities(message.Get("caption").Str, message.Get("caption_entities")),
		rich.blocks(message.Get("rich_message.blocks")),
		describe(message),
	)
	return c
}

// addAnswered adds the message that this one answers, and the part of it that the sender has picked.
func addAnswered(c *bots.Content, message gjson.Result, isBots bool) {
	answered, author := message.Get("reply_to_message"), message.Get("reply_to_message")
	if external := message.Get("external_reply"); external.Exists() {
		answered, author = external, external.Get("origin")
	}
	if origin := answered.Get("forward_origin"); origin.Exists() {
		author = origin
	}
	quoted := contentOf(answered)
	if message.Get("reply_to_story").Exists() {
		quoted.Unreadable = append(quoted.Unreadable, "a story")
	}
	quote := bots.Quote{Heading: "In reply to " + nameOf(author), Own: isBots}
	if isBots {
		quote.Heading = "In reply to your message"
	}
	if picked := message.Get("quote"); picked.Exists() {
		quote.Own = false
		quoted.Text = withEntities(picked.Get("text").Str, picked.Get("entities"))
	}
	c.AddQuoted(quote, quoted)
}

// nameOf says who wrote a message, given the message or its origin.
func nameOf(source gjson.Result) string {
	field := func(name string) string { return source.Get(name).Str }
	person := func(key string) string {
		return strings.TrimSpace(field(key+".first_name") + " " + field(key+".last_name"))
	}
	return cmp.Or(field("sender_chat.title"), person("from"), person("sender_user"),
		field("sender_user_name"), field("chat.title"), "someone")
}

// addMedia reads a message or a block of a rich one, which name their media alike.
func addMedia(c *bots.Content, holder gjson.Result) {
	for _, kind := range unreadable {
		if holder.Get(kind.field).IsObject() {
			c.Unreadable = append(c.Unreadable, kind.name)
		}
	}
	if sizes := holder.Get("photo").Array(); len(sizes) > 0 {
		c.Files = append(c.Files, fileOf(sizes[len(sizes)-1], "photo.jpg")) // the largest
	}
	// An animation is a document too, for the sake of old bots.
	if document := holder.Get("document"); document.IsObject() && !holder.Get("animation").IsObject() {
		c.Files = append(c.Files, fileOf(document, "file"))
	}
}

func fileOf(file gjson.Result, unnamed string) bots.File {
	return bots.File{
		ID: file.Get("file_id").Str, Name: cmp.Or(file.Get("file_name").Str, unnamed),
		Size: file.Get("file_size").Int(),
	}
}

// describe puts into words what has no text of its own.
func describe(message gjson.Result) string {
	has := func(name string) bool { return message.Get(name).IsObject() }
	field := func(name string) string { return message.Get(name).String() }
	list := func(path string) (items string) {
		for _, item := range message.Get(path).Array() {
			items += "\n- " + item.Str
		}
		return items
	}
	switch {
	case has("location"):
		place := fmt.Sprintf("Location: %s, %s", field("location.latitude"), field("location.longitude"))
		return strings.TrimSpace(place + "\n" + field("venue.title") + "\n" + field("venue.address"))
	case has("contact"):
		name := strings.TrimSpace(field("contact.first_name") + " " + field("contact.last_name"))
		return "Contact: " + name + ", " + field("contact.phone_number")
	case has("poll"):
		return "Poll: " + field("poll.question") + list("poll.options.#.text")
	case has("checklist"):
		return "Checklist: " + field("checklist.title") + list("checklist.tasks.#.text")
	case has("dice"):
		return field("dice.emoji") + " " + field("dice.value")
	default:
		return ""
	}
}

// withEntities writes links that are hidden under words, and code, as Markdown. Neither can hold the other.
func withEntities(text string, entities gjson.Result) string {
	units := utf16.Encode([]rune(text))
	var written strings.Builder
	done := 0
	for _, entity := range entities.Array() {
		var before, after string
		switch entity.Get("type").Str {
		case "text_link":
			before, after = "[", "]("+entity.Get("url").Str+")"
		case "code":
			before, after = "`", "`"
		case "pre":
			before, after = "\n```"+entity.Get("language").Str+"\n", "\n```\n"
		default:
			continue
		}
		from := min(max(int(entity.Get("offset").Int()), done), len(units))
		to := min(max(from+int(entity.Get("length").Int()), from), len(units))
		written.WriteString(string(utf16.Decode(units[done:from])))
		written.WriteString(before + string(utf16.Decode(units[from:to])) + after)
		done = to
	}
	return written.String() + string(utf16.Decode(units[done:]))
}
