package bots

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func parse(t *testing.T, fields string) (parsed object) {
	t.Helper()
	if err := json.Unmarshal([]byte(fields), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

// wantPrompts sends each message, given as its text and further fields, and compares what the model gets.
func (w *world) wantPrompts(cases [][3]string) {
	w.t.Helper()
	for i, c := range cases {
		id := string(rune('1'+i/10)) + "0" + string(rune('0'+i%10)) + "0" // a chat each, to share no rate limit
		w.owner.Create("bot_people", harness.Fields{"service": w.Service, "externalId": id, "allowed": true}).OK()
		w.messenger.say(said{From: id, Text: c[0], With: parse(w.t, c[1])})
	}
	w.settle()
	for _, c := range cases {
		if len(w.model.CallsFor(c[2])) != 1 {
			w.t.Errorf("the model did not get %q; the chats are %q", c[2], w.chats())
		}
	}
}

func TestTelegramPassesOnWhatAMessageHolds(t *testing.T) {
	newWorld(t, newTelegram(t)).wantPrompts([][3]string{
		{
			"Translate this", `{"reply_to_message": {"from": {"id": 5, "first_name": "Eva"}, "text": "Guten\nTag"}}`,
			"Translate this\n\n> In reply to Eva:\n> Guten\n> Tag",
		},
		{
			"Why?", `{"quote": {"text": "part"}, "external_reply": {"origin": {"chat": {"title": "News"}}}}`,
			"Why?\n\n> In reply to News:\n> part",
		},
		{
			"/new is a command", `{"forward_origin": {"sender_user_name": "Max"}}`,
			"> Forwarded from Max:\n> /new is a command",
		},
		{
			"😀 read this now", `{"entities": [{"type": "bold", "offset": 0, "length": 12},
				{"type": "text_link", "offset": 8, "length": 4, "url": "https://a.example/x"}]}`,
			"😀 read [this](https://a.example/x) now",
		},
		{
			"", `{"rich_message": {"blocks": [
				{"type": "heading", "size": 1, "text": "Plan"},
				{"type": "paragraph", "text": ["See ", {"type": "url", "url": "https://b.example", "text": {"type": "bold", "text": "it"}}]},
				{"type": "list", "items": [{"value": 1, "blocks": [{"type": "paragraph", "text": "Go"}]}]},
				{"type": "table", "cells": [[{"text": "a"}, {"text": "b"}]]},
				{"type": "yet_to_come", "text": "New"}]}}`,
			"# Plan\n\nSee [it](https://b.example)\n\n1. Go\n\n| a | b |\n|---|---|\n\nNew",
		},
		{"", `{"location": {"latitude": 1.5, "longitude": -2}}`, "Location: 1.5, -2"},
		{"", `{"caption": "Funny?", "video": {}}`, "Funny?\n\n[Sent along, but not passed on: a video]"},
	})
}

func TestSlackPassesOnWhatAMessageHolds(t *testing.T) {
	sl := newSlack(t)
	sl.starts = map[string]object{"1.5": {"ts": "1.5", "user": "7", "text": "Guten Tag"}}
	newWorld(t, sl).wantPrompts([][3]string{
		{
			"", `{"attachments": [{"is_share": true, "author_name": "Eva", "text": "See <https://a.example|this> &amp; go"}]}`,
			"> Forwarded from Eva:\n> See [this](https://a.example) & go",
		},
		{
			"Explain", `{"attachments": [{"title": "Alert", "fields": [{"title": "Host", "value": "db1"}],
				"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "Disk full"}}]}]}`,
			"Explain\n\n> Attached:\n> Alert\n> Disk full\n> Host: db1",
		},
		{
			"Sum", `{"blocks": [
				{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": "Sum"}]}]},
				{"type": "table", "rows": [[{"type": "raw_text", "text": "1"}, {"type": "raw_text", "text": "2"}]]}]}`,
			"Sum\n| 1 | 2 |",
		},
		{"Translate this", `{"thread_ts": "1.5"}`, "Translate this\n\n> In reply to Person 7:\n> Guten Tag"},
	})
}

func TestAnAnswerToTheLatestReplyDoesNotRepeatIt(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	answering := func(text string) object {
		return object{"reply_to_message": object{"from": object{"id": 7000}, "text": text}}
	}
	w.exchange(said{From: ann, Text: "One"})
	w.exchange(said{From: ann, Text: "Two", With: answering("You said: One")})
	w.exchange(said{From: ann, Text: "Three", With: answering("You said: One")})
	want(t, "chats", w.chats(), "One | Two | Three\n\n> In reply to your message:\n> You said: One")
}

func TestWhatCannotBePassedOnIsSaid(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		voice := object{"voice": object{}, "files": []object{{"mimetype": "audio/webm"}}}
		w.expect(said{From: ann, With: voice}, "I cannot pass on a voice message")
		want(t, "chats", w.chats())
	})
}

func TestAnAnonymousAdminIsTheirGroup(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	w.expect(anonymously("Hello"), "Your ID is -7")
	w.allowGroup()
	w.expect(anonymously("Hello"), "You said: Club: Hello")
}

func anonymously(text string) said {
	return said{Text: text, Group: "7", With: object{
		"from": object{"id": 1087968824, "is_bot": true}, "sender_chat": object{"id": -7, "title": "Club"},
	}}
}

func (w *world) allowGroup() {
	id := w.owner.List("bot_people", `externalId="-7"`).Str("items.0.id")
	w.owner.Update("bot_people", id, harness.Fields{"allowed": true}).OK()
}

func TestAPasteIsOnePromptThroughAKill(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.model.Otherwise(func(*harness.Call) harness.Reply { return harness.Reply{Text: "Read"} })
		pieces := []string{strings.Repeat("a", 4096), strings.Repeat("b", 3000), "the end"}
		room, thread := w.messenger.say(said{From: ann, Text: pieces[0]})
		harness.Eventually(t, "the first piece to be stored", func() bool { return w.count("bot_held") == 1 })
		w.server.Kill()
		w.messenger.say(said{From: ann, Text: pieces[1]})
		w.messenger.say(said{From: ann, Text: pieces[2]})
		w.messenger.say(said{From: ann, Text: "Another"})
		w.server.Start()
		w.settle()
		want(t, "chats", w.chats(), pieces[0]+pieces[1]+"\n"+pieces[2]+" | Another")
		want(t, "messages", texts(w.In(room, thread)), "Read", "Read")
	})
}

func TestAPasteInAGroupMentionsTheBotOnce(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	w.model.Otherwise(func(*harness.Call) harness.Reply { return harness.Reply{Text: "Read"} })
	long := strings.Repeat("a", 3000)
	w.messenger.say(said{From: ann, Text: long, Group: "7"})
	w.messenger.say(said{From: bob, Text: "Not for the bot", Group: "7", Aside: true})
	w.messenger.say(said{From: ann, Text: "the end", Group: "7", Aside: true})
	w.expectSilence(said{From: bob, Text: long, Group: "8", Aside: true})
	want(t, "chats", w.chats(), "Person 101: "+long+"\nthe end")
}
