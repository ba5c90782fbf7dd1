package bots

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestALongReplyStreamsWithinTheLimits(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		gate := harness.NewGate(5)
		w.model.On("Long", harness.Reply{Text: w.longText(), Gate: gate, Pace: 3 * time.Millisecond})
		room, thread := w.messenger.say(said{From: ann, Text: "Long"})
		w.awaitText(room, thread, "word4")
		gate.Open()
		w.settle()
		w.wantOneReply(w.In(room, thread), w.longText())
		if len(w.Calls(w.Edit)) == 0 {
			t.Error("the first message was never edited")
		}
	})
}

func TestAReplyThatShrinksLeavesNoSpareMessage(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		gate := harness.NewGate(3)
		marks := strings.Repeat("`", w.Limit) // they are text until they are closed
		w.model.On("Code", harness.Reply{Text: "To " + marks + "the end now" + marks, Gate: gate})
		room, thread := w.messenger.say(said{From: ann, Text: "Code"})
		w.awaitText(room, thread, "end")
		gate.Open()
		w.settle()
		w.wantOneReply(w.In(room, thread), "To the end now")
	})
}

const formatted = "# 😀 Title\n\n> a **quote**\n\n[site](https://example.com/?a=1&b=2) and `x<y`\n\n```go\n@tag\n```"

func TestTelegramFormats(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	w.model.On("Format", harness.Reply{Text: formatted})
	m := w.expect(said{From: ann, Text: "Format"}, "😀 Title\n\na quote\n\nsite and x<y\n\n@tag")
	want(t, "entities", harness.JSON{Result: m.Body}.Strs("entities.#.@values"),
		`["bold",0,8]`, `["blockquote",10,7]`, `["bold",12,5]`, `["text_link",19,4,"https://example.com/?a=1\u0026b=2"]`,
		`["code",28,3]`, `["pre",33,4,"go"]`)

	w.model.On("Local", harness.Reply{Text: "Open [the app](http://localhost:8090) with `this`"})
	m = w.expect(said{From: ann, Text: "Local"}, "Open the app with this")
	want(t, "entities once the link was refused", harness.JSON{Result: m.Body}.Strs("entities.#.type"), "code")
}

func TestSlackFormats(t *testing.T) {
	w := newWorld(t, newSlack(t))
	w.model.On("Format", harness.Reply{Text: formatted})
	block := harness.JSON{Result: w.expect(said{From: ann, Text: "Format"}, "😀 Title\na quote\nsite and x<y\n@tag").Body.Get("0")}
	want(t, "sections", block.Strs("elements.#.type"), "rich_text_section", "rich_text_quote", "rich_text_section", "rich_text_preformatted")
	want(t, "formats", block.Strs("elements.[1.elements.1.style.bold,2.elements.0.url,2.elements.2.style.code]"),
		"true", "https://example.com/?a=1&b=2", "true")
}

// The stand-ins fail any test in which a message would notify someone.
func TestAModelCannotMention(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.model.On("Ping", harness.Reply{
			Text: "<!channel> <@U123> &lt;!here&gt; @everyone @**split** &#64;coded [you](tg://user?id=1) `@code` a@b.example",
		})
		w.expect(said{From: ann, Text: "Ping"}, "@code a@b.example")
	})
}

func TestEveryEndIsExplained(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.model.On("Fail", harness.Reply{Status: http.StatusBadRequest, Error: "no such model"})
		w.model.On("Cut", harness.Reply{Text: "As far as", Finish: "length"})
		w.expect(said{From: ann, Text: "Fail"}, "no such model")
		w.expect(said{From: bob, Text: "Cut"}, "As far as\n\nThe reply reached its length limit.")
	})
}

func TestStopAndTheTaskLimit(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.model.On("Slow", harness.Reply{Text: "one two", Gate: harness.NewGate(1)})
		room, thread := w.messenger.say(said{From: ann, Text: "Slow"})
		w.awaitText(room, thread, "one")
		for _, text := range []string{"Second", "Third", "Too many", "/stop"} {
			w.messenger.say(said{From: ann, Text: text})
		}
		w.settle()
		want(t, "messages", texts(w.In(room, thread)), "one\n\nStopped.", "Stopped.", "Stopped.",
			"I cannot answer that: too many replies are under way; wait for one to finish, or stop one.")
		want(t, "chats", w.chats(), "Slow | Second | Third")
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.Trap(w.Post, 1, throttled)
		w.expect(said{From: ann, Text: "Hello"}, "You said: Hello")
		if posts := w.Calls(w.Post); posts[1].Sub(posts[0]) < throttlePause {
			t.Errorf("the bot tried again after %v", posts[1].Sub(posts[0]))
		}
	})
}

func TestARefusedReplyHoldsNothingUp(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.Trap(w.Post, 1, blocked)
		w.expectSilence(said{From: ann, Text: "One"})
		if reason := w.status().Str("deliveryError"); !strings.Contains(reason, "blocked") && !strings.Contains(reason, "not_in_channel") {
			t.Errorf("the status gives the reason %q", reason)
		}
		w.expect(said{From: ann, Text: "Two"}, "You said: Two")
		want(t, "the delivery error", []string{w.status().Str("deliveryError")}, "")
	})
}

func TestThumbsBecomeFeedback(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		ratings := func() []string {
			w.settle()
			return w.owner.Get(harness.Records("feedback") + "?sort=externalAuthor").OK().Strs("items.#.[externalAuthor,rating,author]")
		}
		private := w.expect(said{From: ann, Text: "Mine"}, "Mine")
		shared := w.expect(said{From: ann, Text: "Ours", Group: "7"}, "Ours")
		w.messenger.press(ann, shared, shared.Thumbs[0])
		w.messenger.press(bob, shared, shared.Thumbs[0])
		w.messenger.press(bob, shared, shared.Thumbs[1])
		w.messenger.press(stranger, shared, shared.Thumbs[1])
		w.messenger.press(bob, shared, private.Thumbs[1]) // of another room
		w.messenger.press(bob, shared, "nonsense")
		want(t, "ratings", ratings(), `["101",1,""]`, `["102",-1,""]`)

		member := w.linkAnn()
		w.messenger.press(ann, shared, shared.Thumbs[1])
		want(t, "ratings after linking", ratings(), `["101",-1,"`+member.ID+`"]`, `["102",-1,""]`)
		want(t, "sources", w.owner.List("feedback", "").Strs("items.#.source"), w.Service, w.Service)
	})
}

// The stand-ins fail the test at the first request over a limit.
func TestManyRepliesShareTheRateLimits(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		const people = 6
		gate := harness.NewGate(1)
		w.model.On("Count", harness.Reply{Text: "one two", Gate: gate})
		var rooms []string
		for i := range people {
			id := fmt.Sprint(200 + i)
			w.owner.Create("bot_people", harness.Fields{"service": w.Service, "externalId": id, "allowed": true}).OK()
			room, _ := w.messenger.say(said{From: id, Text: "Count"})
			rooms = append(rooms, room)
		}
		w.await("every reply to begin", func() bool { return len(w.messages) == people })
		gate.Open()
		w.settle()
		for _, room := range rooms {
			want(t, "messages", texts(w.In(room, "")), "one two")
		}
	})
}
