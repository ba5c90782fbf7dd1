package bots

import (
	"slices"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/tests/harness"
)

// The buttons of a request for approval.
const allow, allowInChat, deny = 0, 1, 2

// withTools has the model answer "Save" by a call that needs approval.
func (w *world) withTools() *harness.ToolServer {
	tools := harness.NewToolServer(w.t)
	w.server.AddTools(tools, "writes")
	first := harness.Use("lab__write", `{"to":"<!here> *@all*`+"\u202e\ufe01"+`"}`)
	first.Text = "I will."
	w.model.Run("Save", first, harness.Reply{Text: "Over."})
	w.model.Run("Person 101: Save", first, harness.Reply{Text: "Over."})
	w.model.Run("Club: Save", first, harness.Reply{Text: "Over."})
	return tools
}

// ask says something, and returns the request for approval once nothing else is at work on it.
func (w *world) ask(s said) shown {
	w.t.Helper()
	room, thread := w.messenger.say(s)
	harness.Eventually(w.t, "the delivery to be parked", func() bool {
		return w.count("bot_deliveries WHERE parked != '' AND room = '"+room+"'") == 1
	})
	messages := w.In(room, thread)
	request := messages[len(messages)-1]
	if len(request.Choices) != 3 {
		w.t.Fatalf("the messages are %q, and the last has the buttons %q", texts(messages), request.Choices)
	}
	return request
}

func (w *world) awaitWhisper(text string) {
	w.t.Helper()
	w.await("the answer "+text, func() bool {
		return slices.ContainsFunc(w.whispers, func(whisper string) bool { return strings.Contains(whisper, text) })
	})
}

// wantOutcome checks that the request has lost its buttons, and says this.
func (w *world) wantOutcome(request shown, outcome string) {
	w.t.Helper()
	w.settle()
	for _, now := range w.In(request.Room, request.Thread) {
		if now.Choices != nil || now.ID == request.ID && !strings.Contains(now.Text, outcome) {
			w.t.Fatalf("a message has %q and the buttons %q, want %q", now.Text, now.Choices, outcome)
		}
	}
}

func TestOnlyTheSenderApprovesAndOnlyOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		tools := w.withTools()
		request := w.ask(said{From: ann, Text: "Save", Group: "7"})
		if !strings.Contains(request.Text, "lab/write") || !strings.Contains(request.Text, `"<!here> *@all*\u202e\ufe01"`) {
			t.Errorf("the request is %q", request.Text)
		}
		w.server.Kill()
		w.server.Start()
		w.messenger.press(bob, request, request.Choices[allow])
		w.awaitWhisper("Only the person who asked")
		if n := len(tools.Runs()); n > 0 {
			t.Fatalf("%d runs without approval", n)
		}
		for _, choice := range []int{allow, allow, deny} {
			w.messenger.press(ann, request, request.Choices[choice])
		}
		w.awaitWhisper("decided already")
		w.wantOutcome(request, "Allowed, and done.")
		messages := w.In(request.Room, request.Thread)
		if len(messages) != 3 || messages[0].Text != "I will." || messages[2].Text != "Over." || len(tools.Runs()) != 1 {
			t.Errorf("%d runs, and the messages %q", len(tools.Runs()), texts(messages))
		}
	})
}

func TestDenyAndAllowInThisChat(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		tools := w.withTools()
		for _, c := range []struct {
			choice  int
			outcome string
		}{{deny, "Denied."}, {allowInChat, "Allowed, and done."}} {
			request := w.ask(said{From: ann, Text: "Save"})
			w.messenger.press(ann, request, request.Choices[c.choice])
			w.wantOutcome(request, c.outcome)
		}
		w.expect(said{From: ann, Text: "Save"}, "I will.\n\nOver.")
		if n := len(tools.Runs()); n != 2 {
			t.Errorf("%d runs", n)
		}
	})
}

func TestAWaitingReplyHoldsOnlyItsChat(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.withTools()
		request := w.ask(said{From: ann, Text: "Save"})
		w.messenger.say(said{From: ann, Text: "Behind"})
		w.awaitText(request.Room, "", "once the request above")
		w.messenger.say(said{From: ann, Text: "/new Fresh"})
		w.awaitText(request.Room, "", "You said: Fresh")
		w.messenger.say(said{From: ann, Text: "/stop"})
		w.wantOutcome(request, "not run")
	})
}

func TestADecisionElsewhereShowsInTheRequest(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		w.withTools()
		member := w.linkAnn()
		request := w.ask(said{From: ann, Text: "Save"})
		call := member.List("tool_calls", "").Str("items.0.id")
		w.owner.Update("bots", w.bot, harness.Fields{"paused": true}).OK()
		w.awaitState("paused")
		member.Post(harness.DecisionPath(call), harness.Fields{"approve": false, "reason": "Not today"}).OK()
		w.owner.Update("bots", w.bot, harness.Fields{"paused": false}).OK()
		w.wantOutcome(request, "Denied. Not today")
	})
}

func TestARequestTimesOut(t *testing.T) {
	w := newWorld(t, newSlack(t), harness.Env{"CHATKEEP_APPROVAL_TIMEOUT": "5s"})
	w.withTools()
	w.wantOutcome(w.ask(said{From: ann, Text: "Save"}), "Nobody approved this call in time")
}

func TestAnUnknownOutcomeIsSaid(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		tools := w.withTools()
		tools.Hold()
		request := w.ask(said{From: ann, Text: "Save"})
		w.messenger.press(ann, request, request.Choices[allow])
		tools.AwaitRuns(1)
		w.restart()
		w.wantOutcome(request, "may or may not have run")
		if n := len(tools.Runs()); n != 1 {
			t.Errorf("%d runs", n)
		}
	})
}

func TestAnAnonymousAdminApproves(t *testing.T) {
	w := newWorld(t, newTelegram(t))
	w.withTools()
	w.exchange(anonymously("Hello"))
	w.allowGroup()
	request := w.ask(anonymously("Save"))
	w.messenger.press(ann, request, request.Choices[deny])
	w.messenger.press(anonymousAdmin, request, request.Choices[allow])
	w.wantOutcome(request, "Allowed, and done.")
}
