package bots

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// linkedChat links Ann, and returns her client and the direct chat that she has begun.
func (w *world) linkedChat() (member *harness.Client, chat string) {
	w.t.Helper()
	member = w.linkAnn()
	w.expect(said{From: ann, Text: "First"}, "You said: First")
	return member, member.List("sessions", "").Str("items.0.id")
}

// seen lists the user's messages in the request that answered a prompt.
func (w *world) seen(prompt string) (prompts []string) {
	for _, turn := range w.model.AwaitCall(prompt, 1).Turns {
		if turn.Role == "user" {
			prompts = append(prompts, turn.Text)
		}
	}
	return prompts
}

func TestADirectChatGoesOnInTheWebAppAndBack(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		member, chat := w.linkedChat()
		second := member.Ask(chat, "Second")
		third := w.expect(said{From: ann, Text: "Third"}, "You said: Third")
		want(t, "what the model saw", w.seen("Third"), "First", "Second", "Third")
		want(t, "the messenger", texts(w.In(third.Room, ""))[1:], "You said: First", "You said: Third")

		member.Wait(member.Create("messages", harness.Fields{"replaces": second.Message, "content": "Edited"}).OK().Str("task"))
		want(t, "the answers after an edit", texts(w.exchange(said{From: ann, Text: "Fourth"})),
			"This chat has another version in the web app, and I go on from that one.", "You said: Fourth")
		want(t, "what the model saw then", w.seen("Fourth"), "First", "Edited", "Fourth")
		w.owner.Create("messages", harness.Fields{"session": chat, "content": "x"}).Want(http.StatusForbidden)
	})
}

func TestAWebSendAndAMessageAtOnceStayOnOneBranch(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		member, chat := w.linkedChat()
		prompts := []string{"First"}
		for round := range 2 {
			web, messenger := fmt.Sprint("Web ", round), fmt.Sprint("Messenger ", round)
			prompts = append(prompts, web, messenger)
			room, _ := w.messenger.say(said{From: ann, Text: messenger}) // the bot fetches it while the web app sends
			member.Ask(chat, web)
			w.settle()

			shown := texts(w.In(room, ""))
			for answer, times := range map[string][]int{"You said: " + messenger: {1}, "You said: " + web: {0, 1}} {
				n := len(slices.DeleteFunc(slices.Clone(shown), func(text string) bool { return text != answer }))
				if !slices.Contains(times, n) {
					t.Fatalf("%q is shown %d times in %q", answer, n, shown)
				}
			}
		}
		member.Ask(chat, "Last")
		want(t, "what the model saw", slices.Sorted(slices.Values(w.seen("Last"))),
			slices.Sorted(slices.Values(append(prompts, "Last")))...)
	})
}

func TestASendFromATabThatIsBehindStartsAnotherVersion(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	member, chat := w.linkedChat()
	shown := member.View("sessions", chat).Str("head")
	w.expect(said{From: ann, Text: "Unseen"}, "You said: Unseen")
	late := member.Create("messages", harness.Fields{"session": chat, "parent": shown, "content": "Late"}).OK()
	member.Wait(late.Str("task"))
	want(t, "the next answers", texts(w.exchange(said{From: ann, Text: "Next"})),
		"This chat has another version in the web app, and I go on from that one.", "You said: Next")
	want(t, "what the model saw", w.seen("Next"), "First", "Late", "Next")
	want(t, "the versions", []string{member.Transcript(chat).Str("items.2.siblings.#")}, "2")
}

func TestAGroupChatStaysClosedToTheWebApp(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	member := w.linkAnn()
	w.expect(said{From: ann, Text: "Shared", Group: "7"}, "Shared")
	message := harness.Fields{"session": w.owner.List("sessions", "").Str("items.0.id"), "content": "x"}
	member.Create("messages", message).Want(http.StatusBadRequest)
	w.owner.Create("messages", message).Want(http.StatusForbidden)
	w.server.Superuser().Update("sessions", message["session"].(string), harness.Fields{"owner": member.ID}).OK()
	member.Create("messages", message).Want(http.StatusForbidden)
}

func TestAMessageBehindAWebReplyBringsItsApproval(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		tools := w.withTools()
		member, chat := w.linkedChat()
		member.AwaitPending(member.Send(chat, "Save").Task)
		request := w.ask(said{From: ann, Text: "Behind"})
		w.server.Kill()
		w.server.Start()
		w.messenger.press(ann, request, request.Choices[allow])
		w.wantOutcome(request, "Allowed, and done.")

		shown := texts(w.In(request.Room, ""))
		want(t, "the messages before the request", shown[2:4], "First comes the reply that you asked for in the web app.", "I will.")
		want(t, "those after it", shown[5:], "Over.", "You said: Behind")
		want(t, "what the model saw", w.seen("Behind"), "First", "Save", "Behind")
		if n := len(tools.Runs()); n != 1 {
			t.Errorf("%d runs", n)
		}
	})
}

func TestTheMessengerReachesAWebReplyOnlyWhileLinked(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	w.withTools()
	member, chat := w.linkedChat()
	task := member.Send(chat, "Save").Task
	member.AwaitPending(task)
	w.expect(said{From: ann, Text: "/stop"}, "Stopped.")
	harness.Eventually(t, "the reply to stop", func() bool { return member.Status(task).Str("status") == "cancelled" })

	task = member.Send(chat, "Save").Task
	member.AwaitPending(task)
	member.Do(http.MethodDelete, "/api/chat/bots/telegram/link", nil).OK()
	w.expect(said{From: ann, Text: "/stop"}, "No reply is being written.")
	w.expect(said{From: ann, Text: "/new Unlinked"}, "You said: Unlinked")
	want(t, "what the model saw", w.seen("Unlinked"), "Unlinked")
	want(t, "her chat", []string{member.Status(task).Str("status"), member.View("sessions", chat).Str("archived")}, "waiting", "false")
}

func TestADirectChatKeepsItsOwnersOwnAgent(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	member, chat := w.linkedChat()
	base := member.View("sessions", chat).Str("agent")
	own := member.Create("agents", harness.Fields{"name": "Mine", "base": base, "instructions": "Rhyme."}).OK().Str("id")
	member.Update("sessions", chat, harness.Fields{"agent": own}).OK()
	w.expect(said{From: ann, Text: "Second"}, "You said: Second")
	want(t, "the instructions", []string{w.model.AwaitCall("Second", 1).System}, "Rhyme.")
}
