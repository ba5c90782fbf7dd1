package bots

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

func code(user *harness.Client) string { return user.Post("/api/chat/bots/code", nil).OK().Str("code") }

func titles(user *harness.Client) []string {
	return user.Get("/api/chat/sessions?archived=any").OK().Strs("items.#.title")
}

// linkAnn returns a new member, linked to Ann.
func (w *world) linkAnn() *harness.Client {
	w.t.Helper()
	member := w.server.Member()
	w.expect(said{From: ann, Text: "/link " + strings.ToLower(code(member))}, "Linked.")
	return member
}

func TestClosedByDefault(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.expect(said{From: stranger, Text: "Hello"}, "This bot is private")
		w.expectSilence(said{From: stranger, Text: "Hello?"})
		w.expectSilence(said{From: "998", Text: "Hello", Group: "7"})
		w.expect(said{From: "998", Text: "Why the silence?"}, "send /link CODE here")
		w.expect(said{From: "998", Text: "/start"}, "Your ID is 998")
		if len(w.model.Calls()) > 0 || len(w.chats()) > 0 {
			t.Fatal("a stranger has started a chat")
		}

		var asking harness.Response
		harness.Eventually(t, "the stranger's name", func() bool {
			asking = w.owner.List("bot_people", `name = "Person 999" && allowed = false`)
			return asking.Num("items.#") == 1
		})
		w.owner.Update("bot_people", asking.Str("items.0.id"), harness.Fields{"allowed": true}).OK()
		w.expect(said{From: stranger, Text: "Now?"}, "You said: Now?")
		w.owner.Update("bot_people", asking.Str("items.0.id"), harness.Fields{"allowed": false}).OK()
		w.expectSilence(said{From: stranger, Text: "And now?"})
	})
}

func TestStrangersAreBounded(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	for i := range 60 {
		w.messenger.say(said{From: fmt.Sprint(1000 + i), Text: "Hello", Group: "7"})
	}
	w.settle()
	if strangers, allowed := w.count("bot_people WHERE NOT allowed"), w.count("bot_people WHERE allowed"); strangers != 50 || allowed != 2 {
		t.Errorf("%d strangers and %d allowed people are kept", strangers, allowed)
	}
}

func TestLinkingBringsDirectChatsIntoTheHistory(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		w.expect(said{From: ann, Text: "Earlier heron"}, "Earlier")
		w.expect(said{From: ann, Text: "/new Current"}, "Current")
		w.expect(said{From: ann, Text: "Shared", Group: "7"}, "Shared")
		w.expect(said{From: bob, Text: "Not hers"}, "Not hers")
		member := w.linkAnn()
		w.expect(said{From: ann, Text: "Goes on"}, "Goes on")
		want(t, "her history", titles(member), "Current", "Earlier heron")
		want(t, "her search", member.Get("/api/chat/search?q=heron&archived=any").OK().Strs("items.0.[title]"), "Earlier heron")
		want(t, "the people she sees", member.List("bot_people", "").Strs("items.#.externalId"), ann)

		current := member.Get("/api/chat/boot").OK().Str("sessions.0.id")
		want(t, "her prompts", member.Transcript(current).Strs(`items.#(role=="user")#.content`), "Current", "Goes on")

		member.Do(http.MethodDelete, "/api/chat/bots/"+w.Service+"/link", nil).OK()
		w.expect(said{From: ann, Text: "Unlinked"}, "Unlinked")
		want(t, "her history after unlinking", titles(member), "Current", "Earlier heron")
		want(t, "the newest chat", w.chats()[4:], "Unlinked")
	})
}

func TestACodeWorksOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		member := w.server.Member()
		replaced, expired := code(member), code(member)
		w.expect(said{From: "901", Text: "/link " + replaced}, "wrong, used or expired")
		if _, err := w.server.DB("data.db").Exec("UPDATE bot_codes SET expires = expires - 601"); err != nil {
			t.Fatal(err)
		}
		w.expect(said{From: "902", Text: "/link " + expired}, "wrong, used or expired")
		public := code(member)
		w.expectSilence(said{From: "903", Text: "/link " + public, Group: "7"})
		w.expect(said{From: "903", Text: "/link " + public}, "wrong, used or expired")

		good := code(member)
		w.expect(said{From: stranger, Text: "/start " + good}, "Linked.")
		w.expect(said{From: bob, Text: "/link " + good}, "wrong, used or expired")
		w.expect(said{From: stranger, Text: "Hello"}, "You said: Hello")

		w.owner.Delete("users", member.ID).OK()
		w.expect(said{From: stranger, Text: "Hello"}, "This bot is private")
		want(t, "chats", w.chats())
	})
}

func TestASuspendedUsersLinkRests(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		member := w.linkAnn() // whom an admin has also allowed
		earlier := code(member)
		w.owner.Update("users", member.ID, harness.Fields{"suspended": true}).OK()
		w.expect(said{From: ann, Text: "Hello"}, "account is suspended")
		w.expectSilence(said{From: ann, Text: "Hello", Group: "7"})
		w.expect(said{From: stranger, Text: "/link " + earlier}, "wrong, used or expired")
		want(t, "chats", w.chats())

		w.owner.Update("users", member.ID, harness.Fields{"suspended": false}).OK()
		w.expect(said{From: ann, Text: "Back"}, "You said: Back")
		want(t, "her history", titles(w.server.SignIn("users", member.Email)), "Back")
	})
}

func TestANewPasswordDoesNotLiftASuspensionAtABot(t *testing.T) {
	w := newWorld(t, newSlack(t))
	member := w.linkAnn() // whom an admin has also allowed
	w.owner.Update("users", member.ID, harness.Fields{"suspended": true}).OK()
	w.expect(said{From: ann, Text: "Hello"}, "account is suspended")
	password := harness.Fields{"password": harness.Password, "passwordConfirm": harness.Password}
	w.owner.Update("users", member.ID, password).OK()
	w.expect(said{From: ann, Text: "Hello again"}, "This bot is private")
	want(t, "chats", w.chats())
}
