package bots

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func TestEachPlaceHasItsOwnChat(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.expect(said{From: ann, Text: "a < b & c"}, "You said: a < b & c")
		w.expect(said{From: bob, Text: "Direct"}, "You said: Direct")
		w.expect(said{From: ann, Text: "First", Group: "7", Thread: "1"}, "You said: Person 101: First")
		w.expect(said{From: ann, Text: "Elsewhere", Group: "8", Thread: "1"}, "Elsewhere")
		w.expect(said{From: ann, Text: "Beside", Group: "7", Thread: "2"}, "Beside")
		w.expectSilence(said{From: bob, Text: "Not for the bot", Group: "7", Thread: "1", Aside: true})
		w.expect(said{From: bob, Text: "Second", Group: "7", Thread: "1"}, "Second")
		want(t, "chats", w.chats(), "a < b & c", "Direct", "Person 101: First | Person 102: Second", "Person 101: Elsewhere", "Person 101: Beside")
		want(t, "other channels, and reported chats", w.owner.List("sessions", `reported = true || channel != "`+w.Service+`"`).Strs("items.#.id"))
	})
}

func TestNewArchivesAndStartsAfresh(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.expect(said{From: ann, Text: "One"}, "One")
		w.expect(said{From: ann, Text: "/new"}, "fresh chat")
		w.expect(said{From: ann, Text: "Two"}, "Two")
		w.expect(said{From: ann, Text: "/new Three"}, "You said: Three")
		want(t, "chats", w.chats(), "One", "Two", "Three")
		want(t, "chats not archived", w.owner.List("sessions", "archived = false").Strs("items.#.title"), "Three")
		if turns := w.model.AwaitCall("Two", 1).Turns; len(turns) != 1 {
			t.Errorf("the model still sees %v", turns)
		}
	})
}

func TestABotUsesItsAgentWhileThatCanReply(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	provider := w.owner.List("providers", "").Str("items.0.id")
	agent := w.owner.Create("agents", harness.Fields{"name": "Terse", "provider": provider, "model": "terse"}).OK().Str("id")
	polls := len(w.Calls("getMe"))
	w.owner.Update("bots", w.bot, harness.Fields{"agent": agent}).OK()
	w.await("the bot to start again", func() bool { return len(w.calls["getMe"]) > polls })
	w.expect(said{From: ann, Text: "Hello"}, "Hello")
	want(t, "the model", []string{w.model.AwaitCall("Hello", 1).Str("model")}, "terse")

	w.owner.Update("agents", agent, harness.Fields{"provider": ""}).OK()
	refused := func(message said, advice string) {
		t.Helper()
		room, thread := w.messenger.say(message)
		w.awaitText(room, thread, advice)
		want(t, "calls of a model", []string{fmt.Sprint(len(w.model.CallsFor(message.Text)))}, "0")
	}
	refused(said{From: ann, Text: "Still there?"}, "send /new")
	refused(said{From: bob, Text: "Anyone?"}, "an admin has to give me another")

	w.owner.Delete("agents", agent).OK()
	w.owner.Update("bots", w.bot, harness.Fields{"agentDeleted": false}).OK()
	refused(said{From: ann, Text: "/new And now?"}, "an admin has to give me another")

	w.owner.Update("bots", w.bot, harness.Fields{"agent": ""}).OK()
	w.messenger.say(said{From: bob, Text: "Chosen"})
	want(t, "the model of a new chat", []string{w.model.AwaitCall("Chosen", 1).Str("model")}, harness.ModelName)
}

func TestDeletingAChatTakesAllOfIt(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.model.On("Slow", harness.Reply{Text: "one two", Gate: harness.NewGate(1)})
		w.locked(func() { w.deaf = true })
		room, thread := w.messenger.say(said{From: ann, Text: "Slow"})
		w.awaitText(room, thread, "one")
		w.owner.Delete("sessions", w.owner.List("sessions", "").Str("items.0.id")).Want(http.StatusNoContent)
		if left := w.count("bot_chats") + w.count("bot_deliveries"); left > 0 {
			t.Errorf("%d rows are left", left)
		}
		w.restart() // the update comes again
		w.expect(said{From: ann, Text: "Again"}, "Again")
		want(t, "chats", w.chats(), "Again")
	})
}

func TestTelegramGroups(t *testing.T) {
	tg := newTelegram(t)
	w := newWorld(t, tg)
	inGroup := func(id int, extra object) {
		message := object{"from": telegramUser(ann), "chat": object{"id": id, "type": "group"}}
		maps.Copy(message, extra)
		tg.push("message", message)
	}
	inGroup(-7, object{"text": "/new@other_bot"})
	inGroup(-7, object{"text": "@keep_bot_fan or me@keep_bot.example"})
	inGroup(-7, object{"text": "A reply", "message_thread_id": 3, "reply_to_message": object{"from": object{"id": 7000}}})
	inGroup(-7, object{"migrate_to_chat_id": -1007})
	inGroup(-1007, object{"text": "@keep_bot, still there?"})
	inGroup(-1007, object{"text": "/new@keep_bot"})
	w.settle()
	want(t, "chats", w.chats(), "Person 101: A reply | Person 101: still there?")
	want(t, "messages", texts(w.In("-1007", "")), "You said: Person 101: still there?", "Started a fresh chat.")
	want(t, "what the reply quotes", []string{w.In("-7", "")[0].Body.Get("reply_parameters.message_id").Raw}, "3")
}

func TestTelegramIDsMayStartAfresh(t *testing.T) {
	tg := newTelegram(t)
	w := newWorld(t, tg)
	w.expect(said{From: ann, Text: "One"}, "One")
	polls := len(w.Calls("getUpdates"))
	w.await("an idle poll", func() bool { return len(w.calls["getUpdates"]) > polls })
	w.locked(func() { tg.lastID = 17 })
	w.expect(said{From: ann, Text: "Two"}, "Two")
}

func TestSlackRepeatsAndNoise(t *testing.T) {
	sl := newSlack(t)
	w := newWorld(t, sl)
	push := func(event object, retry int, changes object) {
		event = maps.Clone(event)
		maps.Copy(event, changes)
		sl.push("events_api", object{"event_id": harness.NewID(), "event": event}, retry)
	}
	// No acknowledgement may wait for the model, or for a name.
	gate := harness.NewGate(0)
	w.model.Otherwise(func(c *harness.Call) harness.Reply { return harness.Reply{Text: "Re " + c.Prompt, Gate: gate} })
	w.Trap("users.info", 1, lost)

	thrice, late := sl.event(said{From: ann, Text: "Thrice", Group: "7"}), sl.event(said{From: ann})
	push(thrice, 0, nil)
	push(thrice, 0, object{"type": "message", "channel_type": "channel"})
	push(thrice, 1, nil)
	push(late, 2, object{"text": "<http://a.example|a.example> <https://b.example|b> <#C1|general> <!here>"})
	for _, noise := range []object{{"bot_id": "B1"}, {"subtype": "message_changed"}, {"type": "reaction_added"}} {
		push(sl.event(said{From: ann, Text: "Noise"}), 0, noise)
	}
	sl.push("slash_commands", object{"command": "/new", "user_id": ann, "channel_id": "C7", "trigger_id": "1"}, 0)
	w.await("acknowledgements", func() bool { return w.unconfirmed == 0 })
	gate.Open()
	w.settle()

	want(t, "the thread", texts(w.In("C7", thrice["ts"].(string))), "Re Person 101: Thrice")
	want(t, "chats", w.chats(), "Person 101: Thrice", "a.example [b](https://b.example) #general @here")
	want(t, "the direct chat", texts(w.In("D101", "")), "Re a.example b #general @\u2060here")
	w.await("advice on the command", func() bool {
		return slices.ContainsFunc(sl.answers, func(a string) bool { return strings.Contains(a, "@keep /new") })
	})
}

func TestSlackLinksKeepTheirAddresses(t *testing.T) {
	sl := newSlack(t)
	w := newWorld(t, sl)
	event := sl.event(said{From: ann})
	event["text"] = "<https://a.example/pricing|pricing> <https://b.example|https://b.example> <mailto:c@c.example|c@c.example>"
	sl.push("events_api", object{"event": event}, 0)
	w.settle()
	want(t, "chats", w.chats(), "[pricing](https://a.example/pricing) https://b.example c@c.example")
}

func TestSlackReconnects(t *testing.T) {
	sl := newSlack(t)
	w := newWorld(t, sl)
	w.locked(func() { sl.send(object{"type": "disconnect", "reason": "refresh_requested"}) })
	w.expect(said{From: ann, Text: "Refreshed"}, "Refreshed")
	w.locked(func() { _ = sl.socket.CloseNow() })
	w.expect(said{From: ann, Text: "Dropped"}, "Dropped")
}
